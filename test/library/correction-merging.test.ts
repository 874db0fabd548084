import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Correction, JournalLine } from '../../src/contracts/corrections.js';
import type { Properties } from '../../src/contracts/properties.js';
import { applyCorrectionFields, type CorrectionFields } from '../../src/library/corrections/fields.js';
import { mergeLines, takesPrecedence } from '../../src/library/corrections/merging.js';
import { createAmendmentTimestamps } from '../../src/library/corrections/timestamps.js';

const PARSED_PROPERTIES: Properties = { kind: 'episode', title: 'Show', season: 1, episodes: [1] };

const createCorrection = (second: number, typed: CorrectionFields): Correction => ({
  id: 'one',
  at: new Date(second * 1000).toISOString(),
  midhash: '',
  fingerprint: '',
  copy: '',
  replaces: PARSED_PROPERTIES,
  spares: [],
  typed,
  properties: applyCorrectionFields(PARSED_PROPERTIES, typed),
});

test('merging keeps distinct keys, takes the later value of a shared key, and applies an offset once', () => {
  const earlier = createCorrection(1, { title: 'Early', year: '2001' });
  const later = createCorrection(2, { title: 'Late', episode: '+12' });
  const properties = { ...PARSED_PROPERTIES, title: 'Late', year: 2001, episodes: [13] };
  expect([mergeLines(earlier, later), mergeLines(later, earlier)]).toMatchObject([
    { properties },
    { properties },
  ]);
});

test('an amendment takes precedence over the correction that it amends, even if that has a future timestamp', () => {
  const futureCorrection = createCorrection(Date.now() / 1000 + 3600, { title: 'Ahead' });
  const typed = { title: 'Here' };
  expect(
    mergeLines(futureCorrection, {
      ...createCorrection(0, typed),
      ...createAmendmentTimestamps(futureCorrection, typed),
    }),
  ).toMatchObject({
    typed,
  });
});

test('hosts that exchange journal lines through one key converge on the same line', async () => {
  const typed = fc.constantFrom<CorrectionFields>(
    { title: 'A' },
    { title: 'B', year: '1999' },
    { season: '3' },
    { kind: 'movie' },
    { kind: 'unsorted' },
    { kind: 'track', album: 'C' },
  );
  const line = fc
    .tuple(fc.nat(3), fc.option(typed))
    .map(
      ([second, fields]): JournalLine =>
        fields
          ? createCorrection(second, fields)
          : { id: 'one', at: createCorrection(second, {}).at, removed: true },
    );
  await fc.assert(
    fc.property(line, fc.array(line, { minLength: 1, maxLength: 4 }), (first, others) => {
      let [sharedLine, hostLines] = [first, others];
      for (let round = 0; round < 4; round++)
        hostLines = hostLines.map((localLine) => {
          const merged = mergeLines(localLine, sharedLine);
          if (takesPrecedence(merged, sharedLine)) sharedLine = merged;
          return merged;
        });
      const getEffectiveProperties = (journalLine: JournalLine) =>
        'removed' in journalLine ? 'removed' : journalLine.properties;
      expect(hostLines.map(getEffectiveProperties)).toEqual(
        hostLines.map(() => getEffectiveProperties(sharedLine)),
      );
    }),
    { seed: 1, numRuns: 1000 },
  );
});
