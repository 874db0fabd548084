import { once } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RpcChannel } from '../../src/ipc/rpc-channel.js';
import { createThreadTransport } from '../../src/ipc/transports.js';
import { UsageError } from '../../src/util/errors.js';

function connectChannels(handlers) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  new RpcChannel(createThreadTransport(port2), handlers);
  return { client: new RpcChannel(createThreadTransport(port1)), disconnect: () => port1.close() };
}

/** Returns a method that never finishes, and a promise of the signal that it gets. */
function createEndlessMethod() {
  const { promise: signalPromise, resolve } = Promise.withResolvers<AbortSignal>();
  function wait() {
    resolve(this.signal);
    return new Promise(() => {});
  }
  return { methods: { wait }, signalPromise };
}

test('each call gets its own result, in whatever order they finish', async () => {
  const gate = Promise.withResolvers();
  const { client } = connectChannels({ methods: { wait: () => gate.promise, add: (a, b) => a + b } });
  const slowCall = client.call('wait', []);
  expect(await client.call('add', [2, 3])).toBe(5);
  gate.resolve('done');
  expect(await slowCall).toBe('done');
});

test('events and progress arrive in order, before the result', async () => {
  const received: unknown[] = [];
  function count() {
    this.report(1);
    this.report(2);
  }
  const { client } = connectChannels({ methods: { count }, events: { note: (text) => received.push(text) } });
  client.notify('note', 'first');
  expect(
    await client.call('count', [], { onProgress: (progress) => received.push(progress) }),
  ).toBeUndefined();
  expect(received).toEqual(['first', 1, 2]);
});

test('a call rejects with the error of its method, or if there is no such method', async () => {
  const { client } = connectChannels({ methods: { fail: () => Promise.reject(new UsageError('bad flag')) } });
  await expect(client.call('fail', [])).rejects.toEqual(new UsageError('bad flag'));
  await expect(client.call('toString', [])).rejects.toThrow('no handler named "toString"');
});

test('an aborted call rejects with the reason, and aborts the signal of its method', async () => {
  const { methods, signalPromise } = createEndlessMethod();
  const controller = new AbortController();
  const call = connectChannels({ methods }).client.call('wait', [], { signal: controller.signal });
  const aborted = once(await signalPromise, 'abort');
  controller.abort(new Error('enough'));
  await expect(call).rejects.toThrow('enough');
  await aborted;
});

test('a disconnection rejects pending and later calls, and aborts running methods', async () => {
  const { methods, signalPromise } = createEndlessMethod();
  const onClose = vi.fn();
  const { client, disconnect } = connectChannels({ methods, onClose });
  const call = client.call('wait', []);
  const aborted = once(await signalPromise, 'abort');
  disconnect();
  await expect(call).rejects.toMatchObject({ code: 'disconnected' });
  await expect(client.call('wait', [])).rejects.toMatchObject({ code: 'disconnected' });
  await aborted;
  expect(onClose).toHaveBeenCalledOnce();
});
