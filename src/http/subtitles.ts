import { once } from 'node:events';
import type { FastifyInstance } from 'fastify';
import pLimit, { type LimitFunction } from 'p-limit';
import type { CidParams } from '../contracts/http-request-schemas.js';
import { MIB } from '../hashing/sampling.js';
import { startWorker } from '../ipc/package-snapshot.js';
import { parseDetails } from '../model/classification.js';
import { getNodeId } from '../model/node-id.js';
import { getExtension } from '../parser/file-type.js';
import { MidfsError } from '../util/errors.js';
import type { HttpContext } from './context.js';
import { requireFound } from './error-response.js';
import { resolveNodeByCid } from './resolve-node.js';
import { VIEW_ROUTE } from './view-access.js';

const WORKER_URL = new URL('./web-vtt-worker.js', import.meta.url);
const CONVERTIBLE_EXTENSIONS = new Set(['srt', 'vtt', 'ass', 'ssa']);
const MAX_SUBTITLE_BYTES = 8 * MIB;
const CONVERSION_TIMEOUT_MS = 10_000;
/** A conversion takes some 20 times the file's size in memory, so larger files have their own, serial queue. */
const MAX_SMALL_SUBTITLE_BYTES = MIB;
const MAX_CONCURRENT_CONVERSIONS = { small: 2, large: 1 };
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 4 };

export const canConvertToWebVtt = (name: string) => CONVERTIBLE_EXTENSIONS.has(getExtension(name));

/** Uses a worker that can be terminated: subtitles are untrusted, and some take quadratic time to parse. */
async function convertInWorker(bytes: Uint8Array, name: string, language?: string): Promise<string> {
  const worker = startWorker(WORKER_URL, {
    workerData: [bytes, name, language],
    resourceLimits: RESOURCE_LIMITS,
  });
  const signal = AbortSignal.timeout(CONVERSION_TIMEOUT_MS);
  try {
    return (await once(worker, 'message', { signal }))[0];
  } catch (error) {
    throw signal.aborted
      ? new MidfsError('unprocessable', `subtitle conversion timed out after ${CONVERSION_TIMEOUT_MS} ms`)
      : error;
  } finally {
    // The next conversion must not start until this one's heap is freed.
    await worker.terminate();
  }
}

/** Serves subtitles as WebVTT, the only format that browsers support. */
export function registerSubtitleRoutes(app: FastifyInstance, context: HttpContext): void {
  const { opener, responseBudget } = context;
  const limitsByQueue = new Map<string, LimitFunction>();
  app.get<{ Params: CidParams }>(
    '/subtitles/:cid.vtt',
    VIEW_ROUTE,
    async ({ params, httpContext: { catalog, vfs } }, reply) => {
      const node = resolveNodeByCid(vfs, params.cid);
      const { inode, name, size } = node;
      if (!canConvertToWebVtt(name) || size === null || size > MAX_SUBTITLE_BYTES)
        throw new MidfsError(
          'unprocessable',
          `only SRT, ASS, SSA and WebVTT files up to ${MAX_SUBTITLE_BYTES / MIB} MiB can be converted`,
        );
      const { role } = parseDetails(requireFound(catalog.browsing.findByInode(inode)));
      const language = role?.type === 'subtitle' ? role.language : undefined;
      const file = await opener.open(getNodeId(node));
      const sizeClass = size > MAX_SMALL_SUBTITLE_BYTES ? 'large' : 'small';
      const getLimit = (queueName: string) =>
        limitsByQueue.getOrInsertComputed(`${sizeClass} ${queueName}`, () =>
          pLimit(MAX_CONCURRENT_CONVERSIONS[sizeClass]),
        );
      // A request allocates its buffer only within its source's limit, so a hung source delays no other.
      const limitSourceConcurrency = getLimit(`source ${file.reader.copy.sourceId}`);
      const text = await limitSourceConcurrency(async () => {
        if (reply.raw.destroyed) throw new MidfsError('unavailable', 'the client has disconnected');
        responseBudget.assertCapacity(size);
        const bytes = new Uint8Array(size);
        await file.read(bytes, 0);
        return getLimit('workers')(convertInWorker, bytes, name, language);
      }).finally(() => file.close());
      return reply.type('text/vtt; charset=utf-8').send(text);
    },
  );
}
