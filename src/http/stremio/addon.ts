import { iso6392 } from 'iso-639-2';
import prettyBytes from 'pretty-bytes';
import type { Catalog } from '../../catalog/catalog.js';
import type { VisibleEntryRow } from '../../catalog/queries/browsing.js';
import type { MediaKind } from '../../contracts/properties.js';
import type {
  StremioMeta,
  StremioResponses,
  StremioStream,
  StremioSubtitle,
  StremioType,
  StremioVideo,
} from '../../contracts/stremio.js';
import { parseDetails } from '../../model/classification.js';
import { getItemTitle } from '../../model/media-kinds.js';
import type { Work } from '../../model/work.js';
import { getExtension, getFileType, isStreamLink } from '../../parser/file-type.js';
import { requireFound } from '../error-response.js';
import { buildWorkSummary, getWorkKind, listSubtitles } from '../summaries.js';
import { getFileThumbnail } from '../thumbnails/selection.js';
import { type AbsoluteUrlBuilder, buildFileUrl } from '../urls.js';
import { type EpisodeFile, listEpisodeFiles } from './episodes.js';
import { CATALOG_PAGE_SIZE, CATALOGS, WORK_ID_PREFIX } from './manifest.js';

/** Matches a work id or IMDb id, with an optional season and episode: `midfs:12`, `tt0903747:2:5`. */
const ID_PATTERN = new RegExp(`^(?:${WORK_ID_PREFIX}(\\d{1,15})|(tt\\d+))(?::(\\d+:\\d+))?$`);

/** Stremio uses ISO 639-2/B codes, and `pob` for Brazilian Portuguese. */
function toStremioLanguage(tag: string | null): string {
  const [language = 'und'] = tag?.split('-') ?? [];
  if (tag === 'pt-BR') return 'pob';
  return iso6392.find(({ iso6391 }) => iso6391 === language)?.iso6392B ?? language;
}

/** Builds the Stremio add-on protocol's responses for one request. */
export class StremioAddon {
  constructor(
    private readonly catalog: Catalog,
    private readonly type: StremioType,
    private readonly toAbsoluteUrl: AbsoluteUrlBuilder,
  ) {}

  getCatalog(kind: MediaKind, searchText: string | undefined, offset: number): StremioResponses['catalog'] {
    const works = this.catalog.search.listWorks({
      kind,
      text: searchText,
      offset,
      limit: CATALOG_PAGE_SIZE,
    });
    return { metas: works.map((work) => this.buildMetaPreview(work, WORK_ID_PREFIX + work.id)) };
  }

  getMeta(id: string): StremioResponses['meta'] {
    const works = ID_PATTERN.exec(id)?.[3] ? [] : this.findWorks(id);
    const preview = this.buildMetaPreview(requireFound(works[0], `${this.type} with id ${id}`), id);
    if (this.type === 'movie') return { meta: preview };
    const files = works.flatMap((work) => this.listVideoFiles(work));
    const videos = listEpisodeFiles(files).map((episodeFile) => this.buildEpisodeVideo(episodeFile, id));
    // Several versions of an episode are one video with several streams.
    return { meta: { ...preview, videos: [...new Map(videos.map((video) => [video.id, video])).values()] } };
  }

  /** An unknown `id` has no streams and is not an error: Stremio queries every add-on for every title. */
  getStreams(id: string): StremioResponses['stream'] {
    const streams = this.findFiles(id).map((file): StremioStream => {
      const { resolution } = parseDetails(file).properties ?? {};
      const url = this.toAbsoluteUrl(buildFileUrl(file, this.catalog.entries.getPath(file.inode)));
      return {
        url,
        name: resolution ? `midfs ${resolution}` : 'midfs',
        description: `${file.name}\n${prettyBytes(file.size ?? 0)}`,
        subtitles: this.buildSubtitles(file),
        behaviorHints: {
          filename: file.name,
          videoSize: file.size,
          notWebReady: !(url.startsWith('https:') && getExtension(file.name) === 'mp4'),
          bingeGroup: `midfs-${resolution ?? 'any'}`,
        },
      };
    });
    return { streams };
  }

  getSubtitles(id: string): StremioResponses['subtitles'] {
    return { subtitles: this.findFiles(id).flatMap((file) => this.buildSubtitles(file)) };
  }

  private findWorks(id: string): Work[] {
    const { search } = this.catalog;
    const [, workId, imdbId] = ID_PATTERN.exec(id) ?? [];
    const works = imdbId
      ? search.listWorksByImdbId(imdbId)
      : [search.findWork(Number(workId ?? 0)) ?? []].flat();
    return works.filter((work) =>
      CATALOGS.some(({ type, kind }) => type === this.type && kind === getWorkKind(work)),
    );
  }

  /** Excludes extras and files inside disc structures. */
  private listVideoFiles(work: Work): VisibleEntryRow[] {
    return this.catalog.browsing.listWorkFiles(work.id).filter((file) => {
      const { extra, discPath } = parseDetails(file).properties ?? {};
      return !extra && !discPath && getFileType(file.name) === 'video' && !isStreamLink(file.name);
    });
  }

  private findFiles(id: string): VisibleEntryRow[] {
    const files = this.findWorks(id).flatMap((work) => this.listVideoFiles(work));
    if (this.type === 'movie') return files;
    const requestedEpisode = ID_PATTERN.exec(id)?.[3];
    return listEpisodeFiles(files).flatMap(({ file, idSuffix }) =>
      idSuffix === requestedEpisode ? file : [],
    );
  }

  private buildMetaPreview(work: Work, id: string): StremioMeta {
    const { title, year, picture } = buildWorkSummary(this.catalog, work);
    const poster = picture ? this.toAbsoluteUrl(picture.url) : undefined;
    return { id, type: this.type, name: title, releaseInfo: year?.toString(), poster };
  }

  private buildEpisodeVideo(
    { file, idSuffix, season, episode }: EpisodeFile,
    seriesId: string,
  ): StremioVideo {
    const { properties } = parseDetails(file);
    const thumbnail = getFileThumbnail(this.catalog, file);
    return {
      id: `${seriesId}:${idSuffix}`,
      title: (properties && getItemTitle(properties)) ?? properties?.date ?? `Episode ${episode}`,
      season,
      episode,
      released: new Date(properties?.date ?? file.mtime / 1000).toJSON(),
      thumbnail: thumbnail ? this.toAbsoluteUrl(thumbnail.url) : undefined,
    };
  }

  /** Links to the WebVTT conversions, which are always UTF-8. Stremio cannot display the other formats. */
  private buildSubtitles(file: VisibleEntryRow): StremioSubtitle[] {
    return listSubtitles(this.catalog, file).flatMap(({ name, language, vttUrl }) =>
      vttUrl ? { id: name, url: this.toAbsoluteUrl(vttUrl), lang: toStremioLanguage(language) } : [],
    );
  }
}
