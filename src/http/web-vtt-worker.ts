import { parentPort, workerData } from 'node:worker_threads';
import { toWebVtt } from './web-vtt.js';

const [bytes, name, language] = workerData as [Uint8Array, string, string | undefined];
void toWebVtt(Buffer.from(bytes), name, language).then((text) => parentPort?.postMessage(text));
