import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { MIB } from '../hashing/sampling.js';
import { MidfsError } from '../util/errors.js';

const MAX_BUFFERED_BYTES = 32 * MIB;
/** Smaller responses are always sent. Each connection holds one, so the connection limit bounds them. */
const MIN_COUNTED_BYTES = 128 * 1024;
/** An upper estimate for a streamed list: one page of rows, and the chunks that wait for the socket. */
const STREAM_BYTES = 512 * 1024;
/** Applies to counted responses only, so that a client that does not read cannot keep the budget. */
const IDLE_TIMEOUT_MS = 30_000;
const MAX_PIPELINED_REQUESTS = 64;

/** Limits the memory of the generated responses that clients have not read yet. */
export class ResponseBudget {
  private bufferedBytes = 0;

  /** Throws code `unavailable` unless a response of `byteCount` bytes can be buffered now. */
  assertCapacity(byteCount: number): void {
    const isOverBudget = this.bufferedBytes > 0 && this.bufferedBytes + byteCount > MAX_BUFFERED_BYTES;
    if (isOverBudget && byteCount >= MIN_COUNTED_BYTES)
      throw new MidfsError(
        'unavailable',
        'too many large responses are waiting for slow clients; retry later',
        {
          headers: { 'retry-after': '10' },
        },
      );
  }

  /** Returns the function that releases the bytes. */
  reserveBytes(byteCount: number): () => void {
    this.assertCapacity(byteCount);
    this.bufferedBytes += byteCount;
    return () => {
      this.bufferedBytes -= byteCount;
    };
  }
}

function getPayloadSize(payload: unknown): number {
  if (payload instanceof Readable) return STREAM_BYTES;
  return typeof payload === 'string' || payload instanceof Uint8Array ? Buffer.byteLength(payload) : 0;
}

/** Node runs the handlers of pipelined requests at once and buffers their responses. This runs one at a time. */
function serializePipelinedRequests(app: FastifyInstance): void {
  const queueLengthBySocket = new WeakMap<object, number>();
  app.addHook('onRequest', ({ raw: { socket } }, reply, done) => {
    if (reply.raw.socket) return done();
    const addToQueueLength = (change: number) => {
      const queueLength = (queueLengthBySocket.get(socket) ?? 0) + change;
      queueLengthBySocket.set(socket, queueLength);
      return queueLength;
    };
    if (addToQueueLength(1) > MAX_PIPELINED_REQUESTS) return void socket.destroy();
    reply.raw.once('socket', () => {
      addToQueueLength(-1);
      socket.setTimeout(0);
      // Node emits the event before it has finished assigning the socket.
      setImmediate(done);
    });
  });
}

/** Applies the budget to every route. File downloads bypass it, and limit their own buffers. */
export function registerResponseLimits(
  app: FastifyInstance,
  { responseBudget }: { responseBudget: ResponseBudget },
): void {
  serializePipelinedRequests(app);
  app.addHook('onSend', async (request, reply, payload) => {
    const byteCount = getPayloadSize(payload);
    // A correction has already been applied, so its response must not become an error.
    const isMutation = request.method === 'POST' || request.method === 'DELETE';
    if (byteCount < MIN_COUNTED_BYTES || isMutation || reply.raw.destroyed) return payload;
    try {
      reply.raw.once('close', responseBudget.reserveBytes(byteCount)).setTimeout(IDLE_TIMEOUT_MS);
    } catch (error) {
      reply.removeHeader('content-disposition').header('cache-control', 'no-store');
      throw error;
    }
    // A socket would keep both the string and its encoded copy.
    return typeof payload === 'string' ? Buffer.from(payload) : payload;
  });
}
