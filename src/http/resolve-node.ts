import type { FastifyRequest } from 'fastify';
import { parseCid } from '../hashing/cid.js';
import { BY_ID_INODE } from '../model/entry.js';
import { MidfsError } from '../util/errors.js';
import type { Vfs, VfsNode } from '../vfs/vfs.js';
import { requireFound } from './error-response.js';

// Resolves the CIDs and paths in requests to VFS nodes. No value here is ever used as a path on disk.

const isValidPathSegment = (name: string) => name !== '.' && name !== '..' && !/[/\0]/.test(name);

export function resolveNodeByCid(vfs: Vfs, cid: string): VfsNode {
  if (!parseCid(cid))
    throw new MidfsError('bad-request', 'the CID is malformed or uses an unsupported hash algorithm');
  return requireFound(vfs.lookup(BY_ID_INODE, cid), 'file with that CID');
}

export function resolveNodeByPath(vfs: Vfs, segments: string[]): VfsNode {
  if (!segments.every(isValidPathSegment))
    throw new MidfsError('bad-request', 'a path segment must not be "." or "..", or contain a slash or NUL');
  const path = segments.join('/');
  // macOS clients send decomposed (NFD) paths.
  return requireFound(vfs.resolvePath(path) ?? vfs.resolvePath(path.normalize('NFC')));
}

/**
 * Returns the URL's path segments after the route prefix. Unlike the router's wildcard parameter, they are
 * split before decoding, so `%2F` is not a separator.
 */
export function parsePathSegments({ url }: Pick<FastifyRequest, 'url'>): string[] {
  const path = url.replace(/^https?:\/\/[^/]*|\?.*/gs, '');
  return path.split('/').filter(Boolean).slice(1).map(decodeURIComponent);
}
