import * as fc from 'fast-check';
import { expect } from 'vitest';

/** Seeded and quick by default. `MIDFS_FUZZ_SECONDS=120` runs each fuzz test that long, with a new seed. */
export async function assertFuzzProperty(property: Parameters<typeof fc.assert>[0], runCount: number) {
  const durationMs = Number(process.env.MIDFS_FUZZ_SECONDS ?? 0) * 1000;
  const deadline = Date.now() + durationMs;
  do {
    const parameters = { numRuns: runCount, ...(durationMs === 0 && { seed: 1 }) };
    await expect(fc.assert(property, parameters)).resolves.toBeUndefined();
  } while (Date.now() < deadline);
}

const BOUNDARY_BYTES = [0, 1, 0x7f, 0x80, 0xff];

/** Generates `sample` with a few ranges replaced by random bytes, by one of `tokens`, or by a part of itself. */
export function mutateBytes(sample: Buffer, tokens: string[] = []): fc.Arbitrary<Buffer> {
  const position = fc.noBias(fc.nat(sample.length));
  const insertion = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.array(fc.constantFrom(...BOUNDARY_BYTES), { maxLength: 10 }).map((bytes) => Buffer.from(bytes)),
    fc.constantFrom('', ...tokens).map((token) => Buffer.from(token)),
    fc.tuple(position, fc.nat(60)).map(([start, length]) => sample.subarray(start, start + length)),
  );
  // An edit without a removed length overwrites, which keeps the later fields in place.
  const edit = fc.tuple(position, insertion, fc.option(fc.nat(8), { freq: 2 }));
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce<Buffer>(
        (bytes, [start, inserted, removedLength]) =>
          Buffer.concat([
            bytes.subarray(0, start),
            inserted,
            bytes.subarray(start + (removedLength ?? inserted.length)),
          ]),
        sample,
      ),
    );
}
