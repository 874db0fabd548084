import { expect, test } from 'vitest';
import { byteSizeSchema } from '../../src/contracts/byte-size-schema.ts';

test.each([
  [0, 0],
  [1.5, 1_500_000],
  ['20', 20_000_000],
  ['512 B', 512],
  ['64kb', 64_000],
  ['1.5G', 1_500_000_000],
  [' 2 GiB ', 2 * 2 ** 30],
])('%j is %d bytes', (value, expected) => {
  expect(byteSizeSchema.parse(value)).toBe(expected);
});

test.each([-1, '', '1,5 GB', '5 parsecs', true, Number.POSITIVE_INFINITY])(
  '%j is rejected with an example',
  (value) => {
    expect(byteSizeSchema.safeParse(value).error?.issues[0].message).toContain('"500 MB"');
  },
);
