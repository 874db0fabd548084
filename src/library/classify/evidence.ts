import type { DirectoryNfo } from '../../catalog/queries/relations.js';
import type { SourceHint } from '../../contracts/config-choices.js';
import type { Correction } from '../../contracts/corrections.js';
import type { PeerClassification } from '../../contracts/etcd.js';
import type { FileType, Properties } from '../../contracts/properties.js';
import { getDirectoryPath } from '../../model/archive.js';
import { type Copy, isLocalCopy } from '../../model/copy.js';
import { type ParseResult, parseAudioPath, parseVideoPath, refineKind } from '../../parser/index.js';
import { selectDirectories } from '../../parser/video/source-name.js';
import { decodePath, getBaseName, joinPath } from '../../util/byte-path.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import type { Context } from '../context.js';
import { findCorrection } from '../corrections/lookup.js';
import { applyRules, type RuleOutcome } from '../rules/evidence.js';
import { parseCopyName } from './members.js';
import { loadSiblings, memoizeParser, type Sibling } from './siblings.js';

/** Something other than its name that says what a file is. */
export type Evidence =
  | { source: 'nfo'; nfos: Partial<Properties>[] }
  | { source: 'tags'; tags: Partial<Properties> }
  | { source: 'peer'; classification: PeerClassification }
  | { source: 'correction'; properties: Properties | null; correction: Correction }
  | RuleEvidence;

/** Which rules match depends on the result of all other evidence, so they are looked up from that. */
export interface RuleEvidence {
  source: 'rule';
  applyRules(base: ParseResult, correction?: Correction): RuleOutcome;
}

export interface FileEvidence {
  copy: Copy;
  parsedName: ParseResult;
  /** Lowest precedence first. */
  overrides: Evidence[];
}

/** The evidence for copies that are all in one directory. */
export interface DirectoryEvidence {
  /** The names of the source's root and of each directory below it, down to this one. */
  directoryNames: string[];
  hint: SourceHint | undefined;
  /** The queued copies, which may be any subset of the directory. */
  files: FileEvidence[];
  /**
   * Returns the directory's video and audio files in name order, queued or not, up to `MAX_SIBLING_COUNT`.
   * The first call queries the catalog, so a rule calls it only for a file whose own evidence is ambiguous.
   */
  listSiblings(): Sibling[];
}

interface EvidenceRequest extends Pick<FileEvidence, 'copy' | 'parsedName'> {
  directoryNfos: DirectoryNfo[];
}

type EvidenceProvider = (context: Context, request: EvidenceRequest) => Evidence | undefined;

/** Lowest precedence first. The parsed name is below them all. */
const EVIDENCE_PROVIDERS: EvidenceProvider[] = [
  findNfoEvidence,
  findCueSheetEvidence,
  findTagEvidence,
  findPeerEvidence,
  findCorrectionEvidence,
  findRuleEvidence,
];

/** For audio, the name of a source's root is parsed only if it looks like the directory of one album. */
const ALBUM_DIRECTORY_NAME = /\S \(\d{4}\)/;

export function parseCopyPath({ sources }: Context<'sources'>, copy: Copy): ParseResult {
  const { hint } = sources.getSource(copy.sourceId).options;
  return parseCopyName(copy.name, (name) =>
    parseFullPath(`${getFullDirectoryPath(copy)}/${name}`, copy.type, hint),
  );
}

/** Starts with the name of the source's root, which the path of a peer's copy already includes. */
function getFullDirectoryPath(copy: Copy): string {
  const path = getDirectoryPath(copy);
  return decodePath(isLocalCopy(copy) ? joinPath(getBaseName(copy.root), path) : path);
}

function parseFullPath(fullPath: string, type: FileType, hint: SourceHint | undefined): ParseResult {
  const names = fullPath.split('/');
  const fallback =
    type === 'audio'
      ? parseAudioPath(names.slice(ALBUM_DIRECTORY_NAME.test(names[0] ?? '') ? 0 : 1).join('/'), hint)
      : parseVideoPath(selectDirectories(names, hint).join('/'), hint);
  return refineKind(fallback, names.slice(1).join('/'), hint, names[0]);
}

/** `copies` must be media in one directory, and not empty. The result has their order. */
export function collectEvidence(context: Context<'sources'>, copies: Copy[]): DirectoryEvidence {
  const firstCopy = copies[0] as Copy;
  const { directoryId, sourceId } = firstCopy;
  const { hint } = context.sources.getSource(sourceId).options;
  const directoryPath = getFullDirectoryPath(firstCopy);
  const directoryNames = directoryPath.split('/');
  const parseFile = memoizeParser(`${hint}/${directoryPath}`, ({ name, type }) =>
    parseCopyName(name, (path) => parseFullPath(`${directoryPath}/${path}`, type, hint)),
  );
  const directoryNfos = context.catalog.relations.listDirectoryNfos(directoryId);
  const files = copies.map((copy) => {
    const parsedName = parseFile(copy);
    const request = { copy, parsedName, directoryNfos };
    const overrides = EVIDENCE_PROVIDERS.map((provider) => provider(context, request));
    return { copy, parsedName, overrides: overrides.filter((evidence) => evidence !== undefined) };
  });
  let siblings: Sibling[] | undefined;
  const listSiblings = () => (siblings ??= loadSiblings(context.catalog, directoryId, parseFile));
  return { directoryNames, hint, files, listSiblings };
}

/** Lists the directory's NFO before the video's own, so that the more specific one takes precedence. */
function findNfoEvidence({ catalog }: Context, request: EvidenceRequest): Evidence | undefined {
  const { copy, parsedName, directoryNfos } = request;
  if (copy.type === 'audio' || copy.peerClassification) return undefined;
  const { kind, extra, part, discPath } = parsedName;
  const metadata =
    extra || discPath ? undefined : catalog.relations.findNfoMetadata(copy.directoryId, copy.stem);
  const fileNfo: Partial<Properties> | undefined = metadata && JSON.parse(metadata);
  const isEpisode = (fileNfo?.kind ?? kind) === 'episode';
  // Extras, parts and disc files are in subdirectories of the movie's directory.
  const maxDistance = discPath?.split('/').length ?? (extra || part ? 1 : 0);
  const match = directoryNfos.find(({ stem, distance, hasSingleMovie }) =>
    stem === 'tvshow' ? isEpisode || extra : !isEpisode && hasSingleMovie && distance <= maxDistance,
  );
  const directoryNfo: Partial<Properties> | undefined = match && JSON.parse(match.embeddedMetadata);
  // The title in an episode's NFO may be a translation, and would split the series.
  const dropsTitle = fileNfo && isEpisode && directoryNfo?.title;
  const specificNfo = dropsTitle ? omitUndefined({ ...fileNfo, title: undefined }) : fileNfo;
  const nfos = [directoryNfo, specificNfo].filter((nfo) => nfo !== undefined);
  return nfos.length > 0 ? { source: 'nfo', nfos } : undefined;
}

function findCueSheetEvidence({ catalog }: Context, { copy }: EvidenceRequest): Evidence | undefined {
  const sheet = catalog.cueSheets.findImageSheet(copy);
  return sheet && { source: 'tags', tags: sheet.album };
}

function findTagEvidence({ catalog }: Context, { copy }: EvidenceRequest): Evidence | undefined {
  if (copy.type !== 'audio' || copy.peerClassification) return undefined;
  const { embeddedMetadata } = catalog.contents.getById(copy.contentId);
  return embeddedMetadata ? { source: 'tags', tags: JSON.parse(embeddedMetadata) } : undefined;
}

function findPeerEvidence(_context: Context, { copy }: EvidenceRequest): Evidence | undefined {
  return copy.peerClassification
    ? { source: 'peer', classification: JSON.parse(copy.peerClassification) }
    : undefined;
}

function findCorrectionEvidence(
  { catalog }: Context,
  { copy, parsedName }: EvidenceRequest,
): Evidence | undefined {
  const correction = findCorrection(catalog, copy, parsedName);
  return correction && { source: 'correction', properties: correction.properties, correction };
}

function findRuleEvidence({ catalog }: Context, { copy }: EvidenceRequest): Evidence | undefined {
  if (!catalog.rules.hasNamingRules()) return undefined;
  return { source: 'rule', applyRules: (base, correction) => applyRules(catalog, copy, base, correction) };
}
