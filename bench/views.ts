// Measures how long a running mount takes to add a view, and how long it makes others wait meanwhile.

import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { measureSeconds, waitUntil } from '../test/support/timing.ts';
import { BENCHMARK_TIMEOUT_MS, createBenchmarkEnvironment, roundMetrics } from './measure.ts';
import { writeShape } from './shapes.ts';

const CONFIG = 'probe = false\nfull-hash = "never"\nsettle = 0\nhttp = "127.0.0.1:0"\n';
const TOKEN = 'benchmark';
const SAMPLE_INTERVAL_MS = 20;

/** Returns the longest duration of `operation`, in milliseconds, until `signal` aborts. */
async function measureMaxLatency(signal: AbortSignal, operation: (round: number) => Promise<unknown>) {
  let maxSeconds = 0;
  for (let round = 0; !signal.aborted; round++) {
    maxSeconds = Math.max(maxSeconds, await measureSeconds(() => operation(round)));
    await sleep(SAMPLE_INTERVAL_MS);
  }
  return maxSeconds * 1000;
}

export async function benchViews(fileCount = 100_000): Promise<void> {
  await using env = createBenchmarkEnvironment(CONFIG);
  env.variables.MIDFS_TOKEN = TOKEN;
  writeShape(env.sourceDirectory, 'ordinary', fileCount);
  const daemon = await env.startMount();
  await daemon.waitForOutput(' filed, ', BENCHMARK_TIMEOUT_MS);
  const { http } = await env.getStatus();
  const headers = { authorization: `Bearer ${TOKEN}` };

  async function measureReload(viewsToml: string) {
    const outputLength = daemon.output.length;
    const controller = new AbortController();
    const latencies = Promise.all([
      // The kernel has not cached a new name, so each lookup reaches the FUSE server.
      measureMaxLatency(controller.signal, (round) =>
        stat(env.resolveMountPath(`Movies/${outputLength}-${round}`)).catch(() => {}),
      ),
      // The indexer answers this one.
      measureMaxLatency(controller.signal, async () =>
        (await fetch(`${http}/api/status`, { headers })).text(),
      ),
    ]);
    env.writeConfig(CONFIG + viewsToml);
    const seconds = await measureSeconds(() => {
      daemon.process.kill('SIGHUP');
      return waitUntil(() => daemon.output.includes('reloaded', outputLength), {
        timeoutMs: BENCHMARK_TIMEOUT_MS,
      });
    });
    controller.abort();
    const [lookupMs, statusMs] = await latencies;
    return roundMetrics({
      'reload, s': seconds,
      'slowest lookup, ms': lookupMs,
      'slowest status, ms': statusMs,
    });
  }

  const view = '[[views]]\nname = "plex"\npreset = "plex"\n';
  console.table({
    'add a view of all files': await measureReload(view),
    'limit it to movies': await measureReload(`${view}filter = { kind = "movie" }\n`),
    'remove it': await measureReload(''),
  });
}
