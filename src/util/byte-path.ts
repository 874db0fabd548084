import { isUtf8 } from 'node:buffer';

/**
 * A path with one Latin-1 character per byte. File names need not be valid UTF-8, and a string is cheaper
 * than a buffer to compare, store and post to a thread.
 */
export type BytePath = string & { readonly brand: 'BytePath' };

/** The relative path of a source's root directory. */
export const ROOT_PATH = '' as BytePath;

export const toBytePath = (path: string | Buffer) => Buffer.from(path).toString('latin1') as BytePath;

export const toPathBuffer = (path: BytePath) => Buffer.from(path, 'latin1');

/** Formats a path for output that scripts act on. Invalid UTF-8 becomes U+FFFD, so it names no other file. */
export const formatPath = (path: BytePath) => toPathBuffer(path).toString();

/** Decodes a path for parsing and messages. A name that is not valid UTF-8 is Windows-1252. */
export function decodePath(path: BytePath): string {
  return path.replace(/(?<![^/])[^/\x80-\xff]*[\x80-\xff][^/]*/g, (name) => {
    const bytes = toPathBuffer(name as BytePath);
    return isUtf8(bytes) ? bytes.toString() : new TextDecoder('windows-1252').decode(bytes);
  });
}

export function joinPath(directory: BytePath, path: BytePath): BytePath {
  if (directory === ROOT_PATH || path === ROOT_PATH) return (directory + path) as BytePath;
  return `${directory === '/' ? '' : directory}/${path}` as BytePath;
}

/** Returns `ROOT_PATH` for a direct child of `/` or of a source's root directory. */
export const getParentPath = (path: BytePath) =>
  path.slice(0, Math.max(0, path.lastIndexOf('/'))) as BytePath;

export const getBaseName = (path: BytePath) => path.slice(path.lastIndexOf('/') + 1) as BytePath;

export const splitBytePath = (path: BytePath) => (path === ROOT_PATH ? [] : (path.split('/') as BytePath[]));

/** Returns `path` relative to `directory`: `ROOT_PATH` if they are equal, undefined if `path` is outside. */
export function getRelativePath(directory: BytePath, path: BytePath): BytePath | undefined {
  if (path === directory) return ROOT_PATH;
  const prefix = directory === ROOT_PATH || directory === '/' ? directory : `${directory}/`;
  return path.startsWith(prefix) ? (path.slice(prefix.length) as BytePath) : undefined;
}
