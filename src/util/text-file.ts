import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { decodeText } from './decode-text.js';
import { UserError } from './errors.js';
import { wrapFileError } from './file-error.js';

/** The path `-` is stdin. */
export async function readTextFile(path: string, maxBytes: number): Promise<string> {
  const stream = createReadStream(path, { end: maxBytes, fd: path === '-' ? 0 : undefined });
  const bytes = await buffer(stream).catch((error) => Promise.reject(wrapFileError(path, error)));
  if (bytes.length > maxBytes)
    throw new UserError(`${path} exceeds the size limit of ${maxBytes / 2 ** 20} MiB`, {
      remedy: 'check the path',
    });
  return decodeText(bytes);
}
