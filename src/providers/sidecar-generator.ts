import { hash } from 'node:crypto';
import type { Catalog } from '../catalog/catalog.js';
import type { WorkMetadata } from '../contracts/metadata.js';
import type { Properties } from '../contracts/properties.js';
import { padNumber } from '../layout/fields.js';
import { findAttachment } from '../library/attachments/updating.js';
import { listFileEpisodes } from '../library/metadata/file-episodes.js';
import { listGeneratedAttachments } from '../library/metadata/generated-sidecars.js';
import type { AttachmentChange, AttachmentKey, AttachmentName } from '../model/attachment.js';
import type { BlobRef } from '../model/blob.js';
import { parseDetails } from '../model/classification.js';
import { getSeasonNumber, type Item } from '../model/item.js';
import { ARTWORK_ACTION, type SidecarJob } from '../model/lookup.js';
import type { BlobStore } from '../storage/blob-store.js';
import { renderEpisodeNfo, renderWorkNfo } from './nfo.js';
import type { Provider } from './provider.js';
import { ProviderError } from './provider-client.js';

interface MediaFile {
  item: Item;
  properties: Properties;
}

/** The text of an NFO file, or the URL of an image. */
type PlannedSidecar = AttachmentKey & ({ text: string } | { url: string });

const IMAGE_SIGNATURE = /^(?:ffd8ff|89504e47)/;

const createKey = ({ item }: MediaFile, name: AttachmentName): AttachmentKey => ({
  origin: 'generated',
  ownerItemId: item.id,
  name,
});
const getNfoName = (scope: 'file' | 'work'): AttachmentName => ({
  role: { type: 'nfo', scope },
  extension: 'nfo',
});

/** Renders the NFO files of matched works, and downloads their artwork, into the blob store. */
export class SidecarGenerator {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: BlobStore,
    private readonly providers: Provider[],
  ) {}

  /** Returns the changes that bring a work's attachments up to date. `isComplete` is false if a download failed. */
  async prepareChanges({ workId, artworkAction }: SidecarJob) {
    const { catalog } = this;
    const metadata = catalog.providerRecords.findByWork(workId);
    const client = this.providers.find(({ name }) => name === metadata?.provider)?.client;
    const obsolete = new Map(
      listGeneratedAttachments(catalog, workId).map((attachment) => [attachment.id, attachment]),
    );
    const changes: AttachmentChange[] = [];
    let isComplete = true;
    for (const { origin, ownerItemId, name, ...source } of metadata
      ? this.planSidecars(workId, metadata)
      : []) {
      const key = { origin, ownerItemId, name };
      const existing = findAttachment(catalog, key);
      let blob = 'text' in source || artworkAction === ARTWORK_ACTION.discard ? undefined : existing?.blob;
      try {
        if ('text' in source) blob = await this.storeBytes(Buffer.from(source.text), existing?.blob);
        else if (!blob || artworkAction !== ARTWORK_ACTION.keep) {
          const bytes = await client?.fetchImage(source.url);
          const isImage = bytes && IMAGE_SIGNATURE.test(bytes.toString('hex', 0, 4));
          blob = isImage ? await this.storeBytes(bytes, existing?.blob) : undefined;
        }
      } catch (error) {
        if (!(error instanceof ProviderError)) throw error;
        isComplete = false;
      }
      if (blob && existing) obsolete.delete(existing.id);
      if (blob && blob !== existing?.blob) changes.push({ ...key, blob });
    }
    const removals = [...obsolete.values()].map(
      (attachment): AttachmentChange => ({ ...attachment, blob: null }),
    );
    return { changes: [...removals, ...changes], isComplete };
  }

  /** Returns `existing` itself if it has these bytes. */
  private async storeBytes(bytes: Buffer, existing?: BlobRef | null): Promise<BlobRef> {
    return existing?.sha256 === hash('sha256', bytes)
      ? existing
      : this.store.writeBlob(bytes, { isDurable: false });
  }

  private planSidecars(workId: number, providerMetadata: WorkMetadata): PlannedSidecar[] {
    const { rules, lookups, works } = this.catalog;
    const files = rules.listWorkItems(workId).flatMap((item): MediaFile[] => {
      const { properties } = parseDetails(item);
      return item.active && properties && !properties.extra ? [{ item, properties }] : [];
    });
    // A work that its match named may have a title that the user entered.
    const { title }: Properties = JSON.parse(works.findById(workId)?.displayProperties ?? '{}');
    const metadata = {
      ...providerMetadata,
      ...(title && lookups.findWorkLookup(workId)?.isNamedByMatch && { title }),
    };
    const text = renderWorkNfo(metadata);
    const planned: PlannedSidecar[] = [];
    const isMovie = metadata.kind === 'movie';
    // Each edition of a movie may have its own directory.
    for (const group of Map.groupBy(files, ({ properties }) => isMovie && properties.edition).values()) {
      const first = group[0] as MediaFile;
      const needsWorkNfo = ({ properties }: MediaFile) =>
        !isMovie || (properties.discPath ?? properties.part);
      if (group.some(needsWorkNfo)) planned.push({ ...createKey(first, getNfoName('work')), text });
      for (const file of group)
        if (!isMovie) planned.push(...this.planEpisodeNfos(file, metadata));
        else if (!needsWorkNfo(file)) planned.push({ ...createKey(file, getNfoName('file')), text });
      for (const artwork of ['poster', 'fanart'] as const) {
        const url = metadata[`${artwork}Url`];
        const extension = url?.toLowerCase().endsWith('.png') ? 'png' : 'jpg';
        if (url)
          planned.push({
            ...createKey(first, { role: { type: 'artwork', scope: 'work', artwork }, extension }),
            url,
          });
      }
    }
    return planned;
  }

  private planEpisodeNfos(file: MediaFile, metadata: WorkMetadata): PlannedSidecar[] {
    const { item, properties } = file;
    const copy = properties.discPath ? undefined : this.catalog.copies.findById(item.copyId);
    // Kodi takes the numbers from the path and Jellyfin from the NFO file, so the two must agree.
    const episodes = (copy ? listFileEpisodes(this.catalog, metadata, copy, properties) : []).map(
      (match, index) => {
        const episode = properties.episodes?.[index];
        return episode === undefined
          ? match
          : { ...match, season: getSeasonNumber(properties) ?? 1, episode };
      },
    );
    if (episodes.length === 0) return [];
    // Kodi 22 reads only the first root element, but finds a separate file for each episode.
    const separateFiles = (episodes.length > 1 ? episodes : []).map((episode) => ({
      ...createKey(file, {
        scope: 'file',
        path: `-S${padNumber(episode.season)}E${padNumber(episode.episode)}.nfo`,
      }),
      text: renderEpisodeNfo(metadata, [episode]),
    }));
    return [
      { ...createKey(file, getNfoName('file')), text: renderEpisodeNfo(metadata, episodes) },
      ...separateFiles,
    ];
  }
}
