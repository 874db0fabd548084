import bencode from 'bencode';
import { UserError } from '../util/errors.js';

export type BencodeDictionary = Record<string, unknown>;

/** Each directory of a v2 torrent adds one nesting level. */
const MAX_DEPTH = 100;
/** A 2-byte value can take 100 bytes of memory once decoded. This limit allows about 200,000 files. */
const MAX_VALUE_COUNT = 2_000_000;

/** `i`, a sign, the digits of a 64-bit integer, and `e`. */
const MAX_TOKEN_BYTES = 23;
const TOKEN_PATTERN = /^(?:[dle]|i-?\d+e|(\d+):)/;

export const createInvalidTorrentError = (reason: string) =>
  new UserError(`not a valid torrent (${reason})`, { remedy: 'download the .torrent file again' });

/** Decodes one dictionary. Trailing bytes are ignored, as in BitTorrent clients. */
export function decodeDictionary(bytes: Uint8Array): BencodeDictionary {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  validateStructure(buffer);
  return requireDictionary(bencode.decode(buffer), 'the file');
}

/** `bencode.decode` does not validate: it recurses without limit, and never returns on a negative length. */
function validateStructure(bytes: Buffer): void {
  if (bytes.toString('latin1', 0, 1) !== 'd')
    throw createInvalidTorrentError('it does not start with a bencoded dictionary');
  const containerStack: { isDictionary: boolean; itemCount: number }[] = [];
  let position = 0;
  let valueCount = 0;
  do {
    if (position >= bytes.length) throw createInvalidTorrentError(`it is truncated at byte ${bytes.length}`);
    const [token, stringLength] =
      TOKEN_PATTERN.exec(bytes.toString('latin1', position, position + MAX_TOKEN_BYTES)) ?? [];
    const parent = containerStack.at(-1);
    const expectsKey = parent?.isDictionary && parent.itemCount % 2 === 0;
    const isTokenAllowed = token === 'e' ? expectsKey || !parent?.isDictionary : !expectsKey || stringLength;
    if (!token || !isTokenAllowed) throw createInvalidTorrentError(`invalid bencoding at byte ${position}`);
    position += token.length + Number(stringLength ?? 0);
    // `bencode.decode` would make this key's value the prototype of the dictionary.
    if (
      expectsKey &&
      Number(stringLength) === 9 &&
      bytes.toString('latin1', position - 9, position) === '__proto__'
    )
      throw createInvalidTorrentError('it has a dictionary key "__proto__"');
    if (token === 'e') {
      containerStack.pop();
      continue;
    }
    if (parent) parent.itemCount++;
    if (token === 'd' || token === 'l') containerStack.push({ isDictionary: token === 'd', itemCount: 0 });
    if (containerStack.length > MAX_DEPTH)
      throw createInvalidTorrentError(`it is nested more than ${MAX_DEPTH} levels deep`);
    if (++valueCount > MAX_VALUE_COUNT)
      throw createInvalidTorrentError(`it contains more than ${MAX_VALUE_COUNT} values`);
  } while (containerStack.length > 0);
}

/** Returns the object key that `bencode.decode` uses for `name`: UTF-8 if it is valid, otherwise hex. */
export function toDictionaryKey(name: Buffer): string {
  return name.toString(name.toString().includes('\uFFFD') ? 'hex' : 'utf8');
}

export function requireDictionary(value: unknown, fieldName: string): BencodeDictionary {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || value instanceof Uint8Array)
    throw createInvalidTorrentError(`${fieldName} must be a dictionary`);
  return value as BencodeDictionary;
}

export function requireList(value: unknown, fieldName: string): unknown[] {
  if (!Array.isArray(value) || value.length === 0)
    throw createInvalidTorrentError(`${fieldName} must be a non-empty list`);
  return value;
}

export function requireByteString(value: unknown, fieldName: string): Buffer {
  if (!(value instanceof Uint8Array)) throw createInvalidTorrentError(`${fieldName} must be a string`);
  return Buffer.from(value.buffer, value.byteOffset, value.length);
}

export function requireInteger(value: unknown, fieldName: string, minimum = 0): number {
  if (typeof value !== 'number' || !Number.isSafeInteger(value) || value < minimum)
    throw createInvalidTorrentError(`${fieldName} must be an integer from ${minimum} to 2^53`);
  return value;
}
