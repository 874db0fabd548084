import { isUtf8 } from 'node:buffer';
import { decodeBuffer, getEncoding } from 'encoding-sniffer';

/**
 * Decodes a text file by its byte-order mark or XML declaration. With neither, or if an editor has kept a
 * UTF-8 declaration, bytes that are not valid UTF-8 are Windows-1252.
 */
export function decodeText(bytes: Buffer): string {
  const encoding = getEncoding(bytes, { defaultEncoding: 'UTF-8' });
  return decodeBuffer(bytes, {
    userEncoding: encoding === 'UTF-8' && !isUtf8(bytes) ? 'windows-1252' : encoding,
  });
}
