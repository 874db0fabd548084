import type { SyncReader } from './reader.js';
import type { FileRange } from './sampling.js';

/** Captures byte ranges during a full pass and serves them as a reader, so that they are not read twice. */
export class SampleCache implements SyncReader {
  readonly #samples: { start: number; bytes: Buffer }[];

  constructor(
    readonly size: number,
    ranges: FileRange[],
  ) {
    this.#samples = ranges.map(({ position, length }) => ({
      start: position,
      bytes: Buffer.allocUnsafe(length),
    }));
  }

  captureChunk(chunk: Uint8Array, position: number): void {
    for (const { start, bytes } of this.#samples) {
      const overlapStart = Math.max(start, position);
      const overlapEnd = Math.min(start + bytes.length, position + chunk.length);
      if (overlapStart < overlapEnd)
        bytes.set(chunk.subarray(overlapStart - position, overlapEnd - position), overlapStart - start);
    }
  }

  read(into: Uint8Array, position: number): number {
    const sample = this.#samples.find(
      ({ start, bytes }) => position >= start && position < start + bytes.length,
    );
    if (!sample) throw new RangeError(`position ${position} is outside the captured ranges`);
    return sample.bytes.copy(into, 0, position - sample.start);
  }
}
