import type { Catalog } from '../../catalog/catalog.js';
import type { Candidate, ListedCandidate, MetadataKind } from '../../contracts/metadata.js';
import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { buildRecordKey, isMetadataKind, type LookupQuery } from '../../model/lookup.js';
import { applyWorkProperties } from '../../model/work.js';
import { parseVideoPath } from '../../parser/index.js';
import { decodePath } from '../../util/byte-path.js';
import { UsageError } from '../../util/errors.js';
import type { Indexer } from '../indexer.js';
import { startMetadataService } from '../metadata.js';

export interface IdentifyInput {
  copyIds: number[];
  /** A title with an optional year, or an IMDb id. It replaces the name of the target. */
  queryText?: string;
}

type Search = Omit<LookupQuery, 'kind'>;

/** A trailing number may be a year or a part of the title, so both readings are returned. */
function parseQueryText(text: string): Search[] {
  if (/^tt\d{7,10}$/i.test(text)) return [{ ids: { imdb: text.toLowerCase() } }];
  const [, title, parenthesis, year] = /^(.+) (\()?((?:18|19|20)\d\d)\)?$/.exec(text) ?? [];
  return [...(parenthesis ? [] : [{ title: text }]), ...(title ? [{ title, year: Number(year) }] : [])];
}

/** Throws a `UsageError` unless the videos among `copyIds` are of one work. */
function selectCopy({ copies }: Catalog, copyIds: number[]): Copy {
  const videos = copyIds
    .flatMap((id) => copies.findById(id) ?? [])
    .filter(({ type }) => type === 'video' || type === 'disc');
  const classified = videos.filter(({ workId }) => workId !== null);
  const [copy] = [...classified, ...videos];
  if (!copy || classified.some(({ workId }) => workId !== copy.workId))
    throw new UsageError(`the target has ${copy ? 'several works' : 'no video'}`, {
      remedy: 'give one movie or series, or one of its files',
    });
  return copy;
}

function getSetArgument({ ids }: Candidate): string | null {
  const provider = (['tmdb', 'tvdb', 'imdb'] as const).find((name) => ids[name]);
  return provider ? `${provider}=${ids[provider]}` : null;
}

export async function identifyWork(
  indexer: Indexer,
  { copyIds, queryText }: IdentifyInput,
): Promise<ListedCandidate[]> {
  const { catalog } = indexer;
  if (!indexer.settings.metadata)
    throw new UsageError('no metadata provider is configured', {
      remedy: 'set metadata.providers in the config, as docs/metadata.md describes',
    });
  const copy = selectCopy(catalog, copyIds);
  const { properties } = parseDetails(copy);
  const { kind, title, year, country } = properties
    ? applyWorkProperties(catalog.works.findById(copy.workId), properties)
    : parseVideoPath(decodePath(copy.path));
  if (!queryText && !title)
    throw new UsageError('the target has no title', { remedy: 'give one after the target' });
  const kinds: MetadataKind[] = properties && isMetadataKind(kind) ? [kind] : ['movie', 'episode'];
  const searches = queryText ? parseQueryText(queryText) : [{ title, year, country }];
  await startMetadataService(indexer);
  const queries = searches.flatMap((search) => kinds.map((searchKind) => ({ ...search, kind: searchKind })));
  const candidates = (await indexer.metadataService?.listCandidates(queries)) ?? [];
  const recordKey = catalog.lookups.findByWork(copy.workId)?.recordKey;
  return candidates.map((candidate) => ({
    ...candidate,
    set: getSetArgument(candidate),
    matched: buildRecordKey(candidate) === recordKey,
  }));
}
