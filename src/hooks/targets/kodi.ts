import type { KodiHookConfig } from '../../contracts/hook-config-schema.js';
import type { MediaKind } from '../../contracts/properties.js';
import type { ChangeBatch, ChangedLibrary } from '../change-batch.js';
import type { HookTarget } from '../hook-dispatcher.js';
import { intersectDirectories } from './http-client.js';
import { KodiClient, type VideoRecordType } from './kodi-client.js';
import { KodiPaths } from './kodi-paths.js';

type VideoContentType = 'movies' | 'tvshows' | 'musicvideos';

const VIDEO_CONTENT_TYPES: Record<MediaKind, VideoContentType | undefined> = {
  movie: 'movies',
  episode: 'tvshows',
  'music-video': 'musicvideos',
  'web-video': 'tvshows',
  sport: 'tvshows',
  track: undefined,
  audiobook: undefined,
};

const FILE_RECORD_TYPES: Record<VideoContentType, VideoRecordType> = {
  movies: 'Movie',
  tvshows: 'Episode',
  musicvideos: 'MusicVideo',
};

interface Delivery extends Pick<ChangeBatch, 'hasPath'> {
  kodi: KodiClient;
  paths: KodiPaths;
  /** The paths of Kodi's sources in the tree. */
  sources: Record<'video' | 'music', string[]>;
}

interface DeliveryStep {
  /** Identifies the step across attempts. */
  key: string;
  /** The last change that needs this step. Undefined if none does. */
  changeNumber?: number;
  run(): Promise<void>;
}

async function removeStaleRecords(
  { kodi, paths, hasPath }: Delivery,
  type: VideoRecordType,
  directory: string,
) {
  for (const { id, file, episodeCount } of await kodi.listRecords(type)) {
    const path = paths.toTreePath(file);
    // A show reports only one of its directories, and may have episodes in another.
    if (path?.startsWith(`${directory}/`) && !hasPath(path) && !episodeCount)
      await kodi.removeRecord(type, id);
  }
}

async function cleanVideoDirectory(delivery: Delivery, directory: string, content: VideoContentType) {
  const { kodi, paths, sources, hasPath } = delivery;
  // Any Clean erases the content type of every missing source, and a directory disappears with its last file.
  if (sources.video.every(hasPath))
    await kodi.callWhenIdle('VideoLibrary.Clean', { content, directory: paths.toKodiDirectory(directory) });
  else await removeStaleRecords(delivery, FILE_RECORD_TYPES[content], directory);
  // Clean removes the episodes of a deleted show, but not the show.
  if (content === 'tvshows') await kodi.runWhenIdle(() => removeStaleRecords(delivery, 'TVShow', directory));
}

/**
 * Each request names a whole library directory. Kodi would look a new movie's or show's directory up in its
 * cached listing of the parent and ignore it, and cleans a directory only if `content` is its content type.
 */
function* iterateVideoSteps(delivery: Delivery, library: ChangedLibrary): Generator<DeliveryStep> {
  const { path, kinds, lastChangeNumbers } = library;
  const contentTypes = new Set(kinds.flatMap((kind) => VIDEO_CONTENT_TYPES[kind] ?? []));
  if (contentTypes.size === 0) return;
  yield {
    key: `scan video ${path}`,
    changeNumber: lastChangeNumbers.added,
    run: () =>
      delivery.kodi.callWhenIdle('VideoLibrary.Scan', { directory: delivery.paths.toKodiDirectory(path) }),
  };
  for (const content of contentTypes)
    yield {
      key: `clean ${content} ${path}`,
      changeNumber: lastChangeNumbers.removed,
      run: () => cleanVideoDirectory(delivery, path, content),
    };
}

/** Unlike a video scan, a music scan would add a directory that is not a source. */
function* iterateAudioSteps(
  { kodi, paths, sources }: Delivery,
  library: ChangedLibrary,
): Generator<DeliveryStep> {
  const { path, kinds, lastChangeNumbers } = library;
  if (kinds.every((kind) => VIDEO_CONTENT_TYPES[kind])) return;
  for (const directory of sources.music.flatMap((source) => intersectDirectories(source || path, path))) {
    yield {
      key: `scan music ${directory}`,
      changeNumber: lastChangeNumbers.added,
      run: () => kodi.callWhenIdle('AudioLibrary.Scan', { directory: paths.toKodiDirectory(directory) }),
    };
    yield {
      key: 'clean music',
      changeNumber: lastChangeNumbers.removed,
      run: () => kodi.callWhenIdle('AudioLibrary.Clean', {}),
    };
  }
}

export function createKodiSender(hook: KodiHookConfig, root: string): HookTarget['deliverChanges'] {
  const paths = new KodiPaths(root);
  // The last change that each step has covered, so that a retry does not repeat it.
  const coveredChangeNumbers = new Map<string, number>();

  return async ({ libraries, hasPath }, signal, suspendTimeout) => {
    const kodi = new KodiClient(hook, signal, suspendTimeout);
    const listSources = async (media: 'video' | 'music') =>
      (await kodi.listSourcePaths(media)).flatMap((source) => paths.toTreePath(source) ?? []);
    const sources = { video: await listSources('video'), music: await listSources('music') };
    const delivery = { kodi, paths, sources, hasPath };
    const steps = libraries.flatMap((library) => [
      ...iterateVideoSteps(delivery, library),
      ...iterateAudioSteps(delivery, library),
    ]);
    for (const { key, changeNumber = 0, run } of steps) {
      if (changeNumber <= (coveredChangeNumbers.get(key) ?? 0)) continue;
      await run();
      coveredChangeNumbers.set(key, changeNumber);
    }
    // Kodi answers OK for any directory. This check comes last, because a locked source is not listed.
    if (sources.video.length + sources.music.length === 0)
      throw new Error(
        `no Kodi source overlaps ${paths.reportedRoot}; set prefix to the path at which Kodi accesses the library`,
      );
  };
}
