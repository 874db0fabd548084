import { createEtcdMembers } from '../../cluster/etcd-server.ts';
import { TestEnvironment } from '../../support/environment.ts';
import { waitUntil } from '../../support/timing.ts';

/** Starts a single-member etcd that holds `initialValues`. */
export async function startEtcd(initialValues: Record<string, string> = {}) {
  await using resources = new AsyncDisposableStack();
  const [server] = await createEtcdMembers(resources.use(new TestEnvironment()), {
    flags: ['--max-txn-ops=10000'],
  });
  resources.defer(() => server.kill());
  const { url } = await server.start();

  const encode = (text: string) => Buffer.from(text).toString('base64');
  const decode = (base64 = '') => Buffer.from(base64, 'base64').toString();
  const callMethod = async (method: string, request: object) => {
    const response = await fetch(`${url}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(request) });
    if (!response.ok) throw new Error(`etcd ${method} returned ${response.status}: ${await response.text()}`);
    return response.json();
  };
  const readValues = async (): Promise<Record<string, string>> => {
    const { kvs = [] } = await callMethod('range', { key: encode('\0'), range_end: encode('\0') });
    return Object.fromEntries(kvs.map(({ key, value }) => [decode(key), decode(value)]));
  };

  await waitUntil(() => readValues().catch(() => false));
  await callMethod('txn', {
    success: Object.entries(initialValues).map(([key, value]) => ({
      requestPut: { key: encode(key), value: encode(value) },
    })),
  });
  const ownedResources = resources.move();
  return {
    url,
    readValues,
    /** Returns the keys that were added or rewritten since the start. */
    async listChangedKeys() {
      const values = await readValues();
      return Object.keys(values).filter((key) => values[key] !== initialValues[key]);
    },
    [Symbol.asyncDispose]: () => ownedResources.disposeAsync(),
  };
}
