import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { FullAlgorithm } from '../../contracts/algorithms.js';
import { startWorker } from '../../ipc/package-snapshot.js';
import { type FullDigests, MultiDigester } from '../digesters.js';
import { allocateSharedReadBuffer } from '../read-buffer.js';
import type { FileRange } from '../sampling.js';
import {
  CHUNK_BYTES,
  createCounter,
  type DigestReply,
  type DigestTask,
  ENDED,
  getRingSlot,
  NOT_STARTED,
  RING_BYTES,
  type SharedCounter,
  setCounter,
  waitForCounter,
} from './ring-buffer.js';

/** The reading thread blocks and receives no events, so only a timeout detects a worker that cannot start. */
const START_TIMEOUT_MS = 60_000;

interface DigestWorker {
  digestedCounter: SharedCounter;
  replyPort: MessagePort;
}

/** Reused between files, because the garbage collector is slow to free shared memory. */
let cachedRing: Uint8Array | undefined;

/**
 * Computes several digests of one file: the first partition of algorithms on the calling thread, and each
 * other partition on its own worker thread. The caller must call `close`.
 */
export class ParallelDigester {
  readonly #localDigester: MultiDigester;
  readonly #ring: Uint8Array;
  readonly #readCounter = createCounter();
  readonly #workers: DigestWorker[] = [];
  #chunkCount = 0;

  constructor(size: number, [localAlgorithms = [], ...workerPartitions]: FullAlgorithm[][]) {
    this.#localDigester = new MultiDigester(localAlgorithms);
    this.#ring = cachedRing ?? allocateSharedReadBuffer(RING_BYTES);
    cachedRing = undefined;
    try {
      for (const algorithms of workerPartitions) this.#startDigestWorker(size, algorithms);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Returns the ring slot for the next chunk. Blocks until every worker has finished reading that slot. */
  acquireBuffer(range: FileRange): Uint8Array {
    const minDigestedCount = this.#chunkCount + 1 - RING_BYTES / CHUNK_BYTES;
    // A worker that ends before the last chunk has failed, so `receiveDigests` throws its error.
    if (minDigestedCount > 0)
      for (const worker of this.#workers)
        if (waitForDigestedChunks(worker, minDigestedCount) === ENDED) receiveDigests(worker);
    return getRingSlot(this.#ring, range);
  }

  update(chunk: Uint8Array): void {
    setCounter(this.#readCounter, ++this.#chunkCount);
    this.#localDigester.update(chunk);
  }

  finalizeDigests(): FullDigests {
    return Object.assign(this.#localDigester.finalizeDigests(), ...this.#workers.map(receiveDigests));
  }

  /** Workers exit after their current chunk. They only read the ring, so it is reusable immediately. */
  close(): void {
    setCounter(this.#readCounter, ENDED);
    for (const { replyPort } of this.#workers) replyPort.close();
    cachedRing = this.#ring;
  }

  #startDigestWorker(size: number, algorithms: FullAlgorithm[]): void {
    const { port1: replyPort, port2 } = new MessageChannel();
    const digestedCounter = createCounter();
    const task: DigestTask = {
      algorithms,
      size,
      ring: this.#ring,
      readCounter: this.#readCounter,
      digestedCounter,
      replyPort: port2,
    };
    startWorker(new URL('./digest-worker.js', import.meta.url), { workerData: task, transferList: [port2] })
      // `waitForDigestedChunks` has already thrown when this event is delivered.
      .on('error', () => {})
      .unref();
    this.#workers.push({ digestedCounter, replyPort });
  }
}

function waitForDigestedChunks({ digestedCounter }: DigestWorker, minCount: number): number {
  if (waitForCounter(digestedCounter, 0, START_TIMEOUT_MS) === NOT_STARTED)
    throw new Error(`timed out after ${START_TIMEOUT_MS} ms waiting for a digest worker to start`);
  return waitForCounter(digestedCounter, minCount);
}

function receiveDigests(worker: DigestWorker): FullDigests {
  waitForDigestedChunks(worker, ENDED);
  const reply: DigestReply = receiveMessageOnPort(worker.replyPort)?.message;
  if ('error' in reply) throw reply.error;
  return Object.fromEntries(Object.entries(reply.digests).map(([name, bytes]) => [name, Buffer.from(bytes)]));
}
