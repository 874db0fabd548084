import type { IncomingHttpHeaders } from 'node:http';
import { combineRanges, parse as parseRange } from 'range-parser';
import type { FileStat } from '../model/file-stat.js';
import { MidfsError } from '../util/errors.js';

/** The HTTP validators that identify one version of a file. */
export interface Validators {
  /** Quoted strong ETags. The first is sent in responses, and all are accepted in requests. */
  etags: [string, ...string[]];
  lastModified: string;
}

/** `start` and `end` are inclusive. */
export interface ByteRange {
  start: number;
  end: number;
}

export const formatHttpDate = (microseconds: number) => new Date(microseconds / 1000).toUTCString();

/**
 * A midhash does not prove that two files are equal, so an unverified copy's ETag is built from its inode and
 * times. That ETag stays valid after verification, so that a player that started earlier can still seek.
 */
export function buildEtags(
  inode: number,
  { mtime, ctime }: Pick<FileStat, 'mtime' | 'ctime'>,
  sha256: string | null,
): Validators['etags'] {
  const statEtag = `"${[inode, mtime, ctime].map((number) => number.toString(36)).join('_')}"`;
  return sha256 === null ? [statEtag] : [`"${sha256}"`, statEtag];
}

function matchesEtagList(etagList: string, { etags }: Validators, comparison: 'strong' | 'weak'): boolean {
  return etagList.split(',').some((listItem) => {
    const tag = comparison === 'weak' ? listItem.trim().replace(/^W\//, '') : listItem.trim();
    return tag === '*' || etags.includes(tag);
  });
}

/** Returns true if the response should be 304, and throws if it should be 412 (RFC 9110, 13.2.2). */
export function isNotModified(headers: IncomingHttpHeaders, validators: Validators): boolean {
  const { 'if-match': ifMatch, 'if-none-match': ifNoneMatch } = headers;
  const lastModified = Date.parse(validators.lastModified);
  const isPreconditionFailed =
    ifMatch === undefined
      ? lastModified > Date.parse(headers['if-unmodified-since'] ?? '')
      : !matchesEtagList(ifMatch, validators, 'strong');
  if (isPreconditionFailed)
    throw new MidfsError('precondition-failed', 'the file does not satisfy If-Match or If-Unmodified-Since');
  // The date must match exactly, since a file may be replaced by one with an older mtime.
  return ifNoneMatch === undefined
    ? lastModified === Date.parse(headers['if-modified-since'] ?? '')
    : matchesEtagList(ifNoneMatch, validators, 'weak');
}

/** Returns undefined if the whole file should be sent, which includes a request for disjoint ranges. */
export function parseRequestedRange(
  headers: IncomingHttpHeaders,
  size: number,
  { etags, lastModified }: Validators,
): ByteRange | undefined {
  const { range, 'if-range': ifRange } = headers;
  if (range === undefined || /^(?!bytes=)\w+=/i.test(range)) return undefined;
  if (ifRange !== undefined && ![...etags, lastModified].includes(String(ifRange))) return undefined;
  // The parser rejects spaces around the hyphen.
  const [firstRange, ...otherRanges] = combineRanges(parseRange(size, range.replace(/ ?- ?/g, '-')).ranges);
  if (firstRange) return otherRanges.length === 0 ? firstRange : undefined;
  throw new MidfsError(
    'range-not-satisfiable',
    `the Range header is malformed, or outside the file's ${size} bytes`,
    { headers: { 'content-range': `bytes */${size}` } },
  );
}
