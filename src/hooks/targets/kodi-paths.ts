import { unescape as decodePercentEscapes } from 'node:querystring';
import { encodePath } from '../../util/encode-path.js';
import { toServerPath } from './http-client.js';

const removeCredentials = (url: string) => url.replace(/(?<=^\w+:\/\/)[^/]*@/, '');

/** Converts between paths in the tree and Kodi's paths, which it compares as strings. */
export class KodiPaths {
  /** The root as Kodi reports it: with a trailing separator, and without credentials. */
  readonly reportedRoot: string;
  /** Kodi stores a WebDAV path as the server encoded it, and any other path unencoded. */
  private readonly isWebDav: boolean;

  constructor(private readonly root: string) {
    this.reportedRoot = toServerPath(removeCredentials(root), '');
    this.isWebDav = /^davs?:\/\//i.test(root);
  }

  toKodiDirectory(path: string): string {
    return toServerPath(this.root, `${this.isWebDav ? encodePath(path) : path}/`);
  }

  /** Returns '' for the root and its ancestors, and undefined for any other path outside the tree. */
  toTreePath(kodiPath: string): string | undefined {
    const reportedPath = toServerPath(removeCredentials(kodiPath), '');
    if (this.reportedRoot.startsWith(reportedPath)) return '';
    if (!reportedPath.startsWith(this.reportedRoot)) return undefined;
    const path = reportedPath.slice(this.reportedRoot.length, -1).replaceAll('\\', '/');
    return this.isWebDav ? decodePercentEscapes(path) : path;
  }
}
