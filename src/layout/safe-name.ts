import { getExtension } from '../parser/file-type.js';
import { MAX_TEXT_LENGTH } from '../parser/keys.js';

/** The longest file name that Linux file systems and their clients accept. */
export const MAX_NAME_BYTES = 255;

/** Windows reserves these names for devices, with any extension. */
const WINDOWS_DEVICE_NAME = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³])(?= *(?:\.|$))/i;
const SAFE_TEXT = /^(?:[\w().,'-]| (?! )){0,255}$/;
const encoder = new TextEncoder();

/** Returns a file name that is valid on Linux, SMB and Windows. Truncation keeps the extension. */
export function sanitizeName(text: string): string {
  return sanitizeNameWithLabel(text, '');
}

/** Sanitizes `text` and inserts `label`, which is never truncated, before the extension. */
export function sanitizeNameWithLabel(text: string, label: string): string {
  const extension = getExtension(text);
  const stemLength = extension ? text.length - extension.length - 1 : text.length;
  return buildSafeName(text.slice(0, stemLength), label + text.slice(stemLength));
}

/** Sanitizes `stem` and truncates it to leave room for `suffix`, which must already be safe and short. */
export function buildSafeName(stem: string, suffix: string, maxBytes = MAX_NAME_BYTES): string {
  const maxStemBytes = maxBytes - Buffer.byteLength(suffix);
  const truncate = (text: string) => trimDotsAndSpaces(truncateToBytes(text, maxStemBytes));
  // Truncation can produce a device name, and escaping that with `_` can require truncating again.
  const safeStem = truncate(
    truncate(trimDotsAndSpaces(sanitizeText(stem))).replace(WINDOWS_DEVICE_NAME, '$&_'),
  );
  return (safeStem || '_') + suffix;
}

/** Returns `text` as one NFC-normalized line, without the characters that Windows forbids. */
export function sanitizeText(text: string): string {
  if (SAFE_TEXT.test(text)) return text;
  return text
    .slice(0, MAX_TEXT_LENGTH)
    .replace(/\p{Cs}/gu, '\uFFFD')
    .replace(/[?*<>\p{Bidi_Control}]/gu, '')
    .replace(/:(?=\s)/g, ' -')
    .replace(/[:/\\|]/g, '-')
    .replaceAll('"', "'")
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .normalize('NFC');
}

/** Returns the longest prefix of `text` that fits in `maxBytes` of UTF-8 without splitting a character. */
export function truncateToBytes(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(maxBytes, 0))).read);
}

/** Returns a dot and up to 8 safe characters of `extension`, or an empty string if it has none. */
export function formatExtension(extension: string): string {
  const sanitized = extension.replace(/[^a-z\d-]/gi, '').slice(0, 8);
  return sanitized && `.${sanitized}`;
}

function trimDotsAndSpaces(text: string): string {
  return /[^. ](?:.*[^. ])?/s.exec(text)?.[0] ?? '';
}
