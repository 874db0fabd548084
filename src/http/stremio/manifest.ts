import type { MediaKind } from '../../contracts/properties.js';
import type { StremioManifest, StremioType } from '../../contracts/stremio.js';
import { readPackageFile } from '../../ipc/package-snapshot.js';

const { version } = JSON.parse(
  readPackageFile(new URL('../../../package.json', import.meta.url)).toString(),
) as { version: string };

export const WORK_ID_PREFIX = 'midfs:';

/** An artist, a channel and a competition are each a series of videos. Stremio does not play audio libraries. */
export const CATALOGS: { type: StremioType; id: string; name: string; kind: MediaKind }[] = [
  { type: 'movie', id: 'midfs', name: 'midfs', kind: 'movie' },
  { type: 'series', id: 'midfs', name: 'midfs', kind: 'episode' },
  { type: 'series', id: 'midfs-music-videos', name: 'midfs music videos', kind: 'music-video' },
  { type: 'series', id: 'midfs-web-videos', name: 'midfs web videos', kind: 'web-video' },
  { type: 'series', id: 'midfs-sport', name: 'midfs sport', kind: 'sport' },
];

/** Stremio treats a page with fewer items as the last page. */
export const CATALOG_PAGE_SIZE = 100;

export const MANIFEST: StremioManifest = {
  id: 'org.midfs.library',
  version,
  name: 'midfs',
  description: 'The movies and series in your midfs library.',
  types: [...new Set(CATALOGS.map(({ type }) => type))],
  // Each stream lists its own subtitles. With a `subtitles` resource too, the player would show them twice.
  resources: ['catalog', 'meta', 'stream'],
  idPrefixes: [WORK_ID_PREFIX, 'tt'],
  catalogs: CATALOGS.map(({ type, id, name }) => ({
    type,
    id,
    name,
    extra: [{ name: 'search' }, { name: 'skip' }],
  })),
};
