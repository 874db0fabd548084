import type { FastifyInstance } from 'fastify';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Status } from '../contracts/status.js';
import type { HttpContext } from './context.js';

type Sample = [value: number, labels?: Record<string, string>];
type GaugeDefinition = [name: string, help: string, samples: Sample[]];

function listStatusGauges(status: Status): GaugeDefinition[] {
  const { files, bytes, damaged, handles, queues, hashing, sources } = status;
  const visibleSources = sources.filter(({ state }) => state !== 'hidden');
  const sampleSources = (getValue: (source: Status['sources'][number]) => number): Sample[] =>
    visibleSources.map((source) => [getValue(source), { source: source.name }]);
  return [
    ['library_files', 'Files in the tree.', [[files]]],
    ['library_bytes', 'Total size of the files in the tree.', [[bytes]]],
    ['damaged_files', 'Copies whose content changed while their size and mtime did not.', [[damaged]]],
    ['mount_open_files', 'Files open through the mount.', [[handles]]],
    [
      'queue_length',
      'Sources being scanned, files waiting to settle, and files waiting for full hashes.',
      Object.entries(queues).map(([queue, length]) => [length, { queue }]),
    ],
    ['hash_backlog_bytes', 'Bytes still to be hashed in full.', [[hashing.bytes]]],
    ['hash_failing_files', 'Files that failed to hash and will be retried.', [[hashing.failing]]],
    ['source_up', '1 if the source is online.', sampleSources(({ state }) => Number(state !== 'offline'))],
    ['source_vanished_files', 'Missing files that are still listed.', sampleSources(({ held }) => held)],
    ['resident_memory_bytes', 'Resident set size of the indexer process.', [[process.memoryUsage.rss()]]],
  ];
}

/** Called for each scrape, so that a removed source leaves no stale time series. */
function createStatusRegistry(status: Status): Registry {
  const registry = new Registry();
  for (const [name, help, samples] of listStatusGauges(status)) {
    const labelNames = Object.keys(samples[0]?.[1] ?? {});
    const gauge = new Gauge({ name: `midfs_${name}`, help, labelNames, registers: [registry] });
    for (const [value, labels = {}] of samples) gauge.set(labels, value);
  }
  return registry;
}

/** Registers `/healthz` and `/metrics`. The `route` label is the route pattern, which contains no token. */
export function registerMetricsRoutes(app: FastifyInstance, { callCommand }: HttpContext): void {
  const requestRegistry = new Registry();
  const registers = [requestRegistry];
  const requestCounter = new Counter({
    name: 'midfs_http_requests_total',
    help: 'Completed or aborted requests.',
    labelNames: ['route', 'status'],
    registers,
  });
  const durationHistogram = new Histogram({
    name: 'midfs_http_request_seconds',
    help: 'Time from receiving a request to the end of its response.',
    labelNames: ['route'],
    buckets: [0.005, 0.05, 0.5, 5, 60],
    registers,
  });
  const inFlightGauge = new Gauge({
    name: 'midfs_http_requests_under_way',
    help: 'Requests in progress, including streams and this scrape.',
    registers,
  });

  app.addHook('onRequest', async (request, { raw }) => {
    const route = request.routeOptions.url ?? 'none';
    const stopTimer = durationHistogram.startTimer({ route });
    inFlightGauge.inc();
    raw.once('close', () => {
      inFlightGauge.dec();
      stopTimer();
      requestCounter.inc({ route, status: raw.statusCode });
    });
  });

  app.get('/healthz', { config: { requiredAccess: 'nothing' } }, () => 'ok\n');

  app.get('/metrics', async (_, reply) => {
    const statusRegistry = createStatusRegistry(await callCommand('status', {}));
    const text = await Registry.merge([statusRegistry, requestRegistry]).metrics();
    return reply.type(requestRegistry.contentType).send(text);
  });
}
