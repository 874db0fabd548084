import * as z from 'zod';

const SIZE_PATTERN = /^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?)b?|(b))?\s*$/i;
const MESSAGE = 'expected a number of MB, or a size with a unit such as "500 MB" or "2 GiB"';

function parseByteSize(text: string): number {
  const [, amount, prefix, binaryMarker, byteUnit] = SIZE_PATTERN.exec(text) ?? [];
  const exponent = byteUnit ? 0 : 'kmgt'.indexOf((prefix ?? 'm').toLowerCase()) + 1;
  return Math.round(Number(amount) * (binaryMarker ? 1024 : 1000) ** exponent);
}

/** Outputs bytes. A number with no unit is in MB, as `hash-rate` is. */
export const byteSizeSchema = z
  .preprocess(
    (value) => (typeof value === 'number' ? String(value) : value),
    z.string(MESSAGE).regex(SIZE_PATTERN, MESSAGE),
  )
  .transform(parseByteSize);
