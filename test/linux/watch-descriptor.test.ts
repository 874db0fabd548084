import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_DIRECTORY, tryCommand } from '../support/index.ts';

/** Runs `callback` repeatedly, since stdin stays readable, in a process that has no timer. */
function runOnReadable(callback) {
  const script = `
    const { watchDescriptor } = await import(process.argv[1]);
    process.on('uncaughtException', (error) => process.exit(error.status));
    let [callCount, continuationCount] = [0, 0];
    watchDescriptor(0, ${callback});`;
  const module = new URL('../../dist/linux/libc.js', import.meta.url).href;
  return tryCommand([process.execPath, '--input-type=module', '--eval', script, module], {
    input: 'x',
    timeoutMs: 20_000,
  });
}

test('a promise that the callback resolves continues before the next callback, with no timer pending', async () => {
  const callback = `() => {
    if (continuationCount < callCount) process.exit(1);
    if (++callCount === 1000) process.exit(42);
    Promise.resolve().then(() => continuationCount++);
  }`;
  expect(await runOnReadable(callback)).toMatchObject({ status: 42 });
});

test('an exception in the callback is reported', async () => {
  expect(await runOnReadable('() => { throw { status: 43 }; }')).toMatchObject({ status: 43 });
});

test('koffi calls JavaScript only through watchDescriptor', () => {
  const callbackUses = globSync('src/**/*.ts', { cwd: PROJECT_DIRECTORY }).flatMap(
    (file) =>
      readFileSync(join(PROJECT_DIRECTORY, file), 'utf8').match(
        /koffi\.(node\.\w+|register|proto)|\.async\(/g,
      ) ?? [],
  );
  expect(callbackUses).toEqual(['koffi.node.poll']);
});
