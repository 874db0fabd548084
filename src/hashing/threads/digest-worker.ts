// Worker entry point: computes some of one file's digests from the ring buffer, then exits.
import { workerData } from 'node:worker_threads';
import { MultiDigester } from '../digesters.js';
import { splitRange } from '../sampling.js';
import {
  CHUNK_BYTES,
  type DigestReply,
  type DigestTask,
  ENDED,
  getRingSlot,
  setCounter,
  waitForCounter,
} from './ring-buffer.js';

const { algorithms, size, ring, readCounter, digestedCounter, replyPort }: DigestTask = workerData;

function computeDigests(): DigestReply {
  try {
    const digester = new MultiDigester(algorithms);
    let chunkCount = 0;
    for (const range of splitRange({ position: 0, length: size }, CHUNK_BYTES)) {
      setCounter(digestedCounter, chunkCount);
      if (waitForCounter(readCounter, ++chunkCount) === ENDED)
        throw new Error('the reading thread closed the ring buffer');
      digester.update(getRingSlot(ring, range));
    }
    return { digests: digester.finalizeDigests() };
  } catch (error) {
    return { error };
  }
}

replyPort.postMessage(computeDigests());
setCounter(digestedCounter, ENDED);
