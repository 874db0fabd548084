import { cidOf, parseCid } from '../hashing/cid.js';
import type { Content } from '../model/content.js';
import type { Catalog } from './catalog.js';

/** Returns null for an incomplete file, and for a colliding content that has no SHA-256 yet. */
export function getPublicId(content: Pick<Content, 'midhash' | 'ownsMidhashId' | 'sha256'>): string | null {
  if (content.ownsMidhashId && content.midhash !== null) return cidOf('midhash', content.midhash);
  return content.sha256 === null ? null : cidOf('sha256', content.sha256);
}

/**
 * Returns the contents that the CID `text` identifies, visible or not. More than one means that it is
 * ambiguous. A midhash identifies its owner, if it has one. A CRC32 or an invalid CID identifies nothing.
 */
export function listContentsByCid(catalog: Pick<Catalog, 'contents' | 'entries'>, text: string): Content[] {
  const { contents, entries } = catalog;
  const cid = parseCid(text);
  if (!cid) return [];
  const digest = Buffer.from(cid.digest).toString('hex');
  if (cid.algorithm !== 'midhash') {
    // An attachment's content has no midhash. It may have the same bytes as a source file, which is no ambiguity.
    const { attached = [], scanned = [] } = Object.groupBy(
      contents.listByDigest(cid.algorithm, digest),
      ({ midhash }) => (midhash === null ? 'attached' : 'scanned'),
    );
    const isListed = ({ id }: Content) => entries.listByContent(id).some(({ visible }) => visible);
    return attached.some(isListed) && !scanned.some(isListed) ? attached : scanned;
  }
  const matches = contents.listByMidhash(digest);
  const owner = matches.find((content) => content.ownsMidhashId);
  return owner ? [owner] : matches;
}
