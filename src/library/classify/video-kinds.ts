import type { MediaKind, Properties } from '../../contracts/properties.js';
import { getWorkTitle } from '../../model/media-kinds.js';
import type { ParseResult } from '../../parser/index.js';
import { omitUndefined } from '../../util/omit-undefined.js';

const isMovieOrEpisode = (kind: MediaKind | undefined) =>
  kind === undefined || kind === 'movie' || kind === 'episode';

/**
 * Applies an NFO or `.info.json` file where it or `base` is a music video, a web video or a sport event.
 * Returns undefined if the rules for movies and episodes apply.
 */
export function applyVideoMetadata(
  base: ParseResult,
  metadata: Partial<Properties>,
): ParseResult | undefined {
  const { kind = base.kind, ids, ...values } = metadata;
  const isKnown = base.certainty !== 'guess';
  // Downloaders describe these kinds as episodes, because media servers have no better type for them.
  if (isMovieOrEpisode(metadata.kind))
    return isMovieOrEpisode(base.kind) || !isKnown || (kind === 'movie' && ids) ? undefined : base;
  // Anything can be downloaded from a web site, so a name that shows a more specific kind stands.
  const isSpecific = base.ids || (isKnown && !isMovieOrEpisode(base.kind));
  if (kind === 'web-video' && base.kind !== kind && isSpecific) return base;
  const inherited = base.kind === kind ? base : { resolution: base.resolution, sample: base.sample };
  const merged = omitUndefined({ ...inherited, ...values, kind });
  return { ...merged, certainty: merged.title && getWorkTitle(merged) ? 'confident' : 'guess' };
}
