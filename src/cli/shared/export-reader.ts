import { createReadStream } from 'node:fs';
import { MAX_WRITTEN_FILE_BYTES } from '../../model/mount-write.js';
import { decodeText } from '../../util/decode-text.js';
import { UserError } from '../../util/errors.js';
import { wrapFileError } from '../../util/file-error.js';

/** Enough for about 250,000 corrections. */
const MAX_CORRECTION_BYTES = 128 * 2 ** 20;
const MAX_LINE_BYTES = 2 * MAX_WRITTEN_FILE_BYTES;
const FILE_LINE = /^(?:\xef\xbb\xbf)?\{"written":/;

/** The text of consecutive corrections and rules, or one line with a written file. */
type ExportPart = { corrections: string } | { fileLine: string };

const createSizeError = (path: string, maxBytes: number) =>
  new UserError(`${path} exceeds the size limit of ${maxBytes / 2 ** 20} MiB`, { remedy: 'check the path' });

/** Each line keeps its terminator, so that joining them restores the bytes in any encoding. */
async function* readLines(path: string): AsyncGenerator<Buffer> {
  const pieces: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of createReadStream(path, { fd: path === '-' ? 0 : undefined }))
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(0x0a, start) + 1 || chunk.length;
      pieces.push(chunk.subarray(start, end));
      byteCount += end - start;
      if (byteCount > MAX_LINE_BYTES) throw createSizeError(path, MAX_CORRECTION_BYTES);
      start = end;
      if (chunk[end - 1] !== 0x0a) continue;
      yield Buffer.concat(pieces.splice(0));
      byteCount = 0;
    }
  yield Buffer.concat(pieces);
}

/** File lines that are not in UTF-8 are found only after decoding. */
function* decodeParts(lines: Buffer[]): Generator<ExportPart> {
  const groups = Object.groupBy(decodeText(Buffer.concat(lines)).split('\n'), (line) =>
    FILE_LINE.test(line) ? 'files' : 'corrections',
  );
  yield { corrections: groups.corrections?.join('\n') ?? '' };
  for (const fileLine of groups.files ?? []) yield { fileLine };
}

/** Streams the output of `midfs export`, whose files may be larger than memory. The path `-` is stdin. */
export async function* readExport(path: string): AsyncGenerator<ExportPart> {
  const otherLines: Buffer[] = [];
  let byteCount = 0;
  try {
    for await (const line of readLines(path)) {
      if (FILE_LINE.test(line.toString('latin1', 0, 16))) {
        if (otherLines.length > 0) yield* decodeParts(otherLines.splice(0));
        yield { fileLine: decodeText(line) };
        continue;
      }
      otherLines.push(line);
      byteCount += line.length;
      if (byteCount > MAX_CORRECTION_BYTES) throw createSizeError(path, MAX_CORRECTION_BYTES);
    }
  } catch (error) {
    throw error instanceof UserError ? error : wrapFileError(path, error);
  }
  yield* decodeParts(otherLines);
}
