import { resolve } from 'node:path';
import { PROJECT_DIRECTORY, TestEnvironment } from '../../support/environment.ts';
import { findFreePorts } from '../../support/ports.ts';
import type { BackgroundProcess } from '../../support/processes.ts';
import { waitUntil } from '../../support/timing.ts';

/** The built checkout to record from. Without it, this checkout is compared with the recordings. */
export const RECORDING_CHECKOUT = process.env.MIDFS_RECORD_FROM;
export const CHECKOUT = resolve(RECORDING_CHECKOUT || PROJECT_DIRECTORY);
export const TOKEN = 'golden-token';

const TIMEOUT_MS = 50_000;
const POLL_OPTIONS = { timeoutMs: TIMEOUT_MS, intervalMs: 100 };

/** An environment that drives midfs only through its documented interfaces, so that any release can run in it. */
export class Installation extends TestEnvironment {
  /** The URL of the daemon's HTTP server. */
  url = '';
  daemon?: BackgroundProcess;

  constructor() {
    super([], { checkoutDirectory: CHECKOUT });
    this.variables.MIDFS_TOKEN = TOKEN;
  }

  /** Runs `mount` or `serve` with an HTTP server, and returns when the daemon is idle. */
  async startHttpDaemon(...args: string[]): Promise<void> {
    const [port] = await findFreePorts(1);
    this.url = `http://127.0.0.1:${port}`;
    this.daemon = await this.startDaemon(...args, `--http=127.0.0.1:${port}`);
    await waitUntil(() => this.fetchJson('/api/status').catch(() => false), POLL_OPTIONS);
    await this.waitForStatus('the mount', ({ mountpoint }) => args[0] !== 'mount' || mountpoint);
    await this.waitUntilIdle();
  }

  async waitForStatus(description: string, condition: (status) => unknown): Promise<void> {
    const isSatisfied = async () => condition(await this.fetchJson('/api/status'));
    await waitUntil(isSatisfied, { ...POLL_OPTIONS, describe: () => description });
  }

  waitUntilIdle(): Promise<void> {
    return this.waitForStatus(
      'scans, hashing and publishing to finish',
      ({ sources, queues, hashing, cluster }) =>
        sources.every(({ state, files }) => state === 'hidden' || (state === 'online' && files !== null)) &&
        queues.scan === 0 &&
        (queues.hash === 0 || hashing.state === 'paused') &&
        (!cluster || (cluster.state === 'following' && cluster.lag.unpublished === 0)),
    );
  }

  async fetchJson(path: string) {
    const response = await fetch(this.url + path, {
      headers: { authorization: `Bearer ${TOKEN}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`GET ${path} returned ${response.status}: ${await response.text()}`);
    return response.json();
  }
}
