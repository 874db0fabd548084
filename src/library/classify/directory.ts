import type { Rule } from '../../contracts/corrections.js';
import type { PeerClassification } from '../../contracts/etcd.js';
import type { Properties } from '../../contracts/properties.js';
import type { EvidenceSource } from '../../model/classification.js';
import type { ParseResult } from '../../parser/index.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { applyAlbumSiblings } from './albums.js';
import { applyTags } from './audio-tags.js';
import type { DirectoryEvidence, Evidence, FileEvidence, RuleEvidence } from './evidence.js';
import { applySportSessionRule } from './sport-sessions.js';
import { applyVideoRules } from './video/index.js';
import { applyVideoMetadata } from './video-kinds.js';

/** What the evidence says that one file is. */
export interface FileDecision {
  file: FileEvidence;
  result: ParseResult;
  /** Highest precedence first. */
  evidenceSources: EvidenceSource[];
  /** The rules that changed `result`, if there are any. */
  rules?: Rule[];
}

/**
 * Returns a better result than `file.parsedName`, which it must not mutate, or undefined if it has none. It
 * must not read `directory.files`, because they depend on batching.
 */
export type DirectoryRule = (file: FileEvidence, directory: DirectoryEvidence) => ParseResult | undefined;

/** The first rule that returns a result replaces the parsed name. All other evidence overrides it. */
const DIRECTORY_RULES: DirectoryRule[] = [applySportSessionRule, applyVideoRules];

/** Decides what each file is, in the order given. It is pure. */
export function classifyDirectory(directory: DirectoryEvidence): FileDecision[] {
  return directory.files.map((file) => {
    const { result, evidenceSources } = mergeEvidence(applyDirectoryRules(file, directory), file.overrides);
    // Siblings settle the album after tags, since it is their tags that may disagree.
    const needsAlbum = file.copy.type === 'audio' && evidenceSources.includes('name');
    const tags = file.overrides.find((evidence) => evidence.source === 'tags')?.tags;
    return applyRuleEvidence({
      file,
      evidenceSources,
      result: needsAlbum ? applyAlbumSiblings(result, tags, directory.listSiblings()) : result,
    });
  });
}

function applyDirectoryRules(file: FileEvidence, directory: DirectoryEvidence): ParseResult {
  if (file.parsedName.isNotMedia) return file.parsedName;
  for (const applyRule of DIRECTORY_RULES) {
    const result = applyRule(file, directory);
    if (result) return result;
  }
  return file.parsedName;
}

/** Rules match what the user sees, so they come after all other evidence. */
export function applyRuleEvidence(decision: FileDecision): FileDecision {
  const { file, result, evidenceSources } = decision;
  const ruleEvidence = file.overrides.find((evidence) => evidence.source === 'rule');
  if (!ruleEvidence) return decision;
  const { correction } = file.overrides.find((evidence) => evidence.source === 'correction') ?? {};
  const outcome = ruleEvidence.applyRules(result, correction);
  return outcome.rules.length > 0
    ? { file, ...outcome, evidenceSources: ['rule', ...evidenceSources] }
    : decision;
}

function mergeEvidence(parsedName: ParseResult, evidence: Evidence[]): Omit<FileDecision, 'file'> {
  const overrides = evidence.filter((each) => each.source !== 'rule');
  const result = overrides.reduce(applyEvidence, parsedName);
  const source = overrides.at(-1)?.source ?? 'name';
  // NFO files and tags amend the parsed name. A peer or a correction replaces it.
  return { result, evidenceSources: source === 'nfo' || source === 'tags' ? [source, 'name'] : [source] };
}

/** Returns `result` without the fields that describe the parse rather than the file. */
export function extractProperties(result: ParseResult): Properties {
  const {
    certainty: _certainty,
    sample: _sample,
    crc32: _crc32,
    episodeYear: _year,
    isNotMedia: _isNotMedia,
    ...properties
  } = result;
  return properties;
}

function applyEvidence(base: ParseResult, evidence: Exclude<Evidence, RuleEvidence>): ParseResult {
  switch (evidence.source) {
    case 'nfo':
      return evidence.nfos.reduce<ParseResult>(
        (result, nfo) => applyVideoMetadata(result, nfo) ?? applyNfo(result, nfo),
        base,
      );
    case 'tags':
      return applyTags(base, evidence.tags);
    case 'peer':
      return applyPeerClassification(base, evidence.classification);
    case 'correction':
      if (!evidence.properties) return { kind: base.kind, certainty: 'guess' };
      return { ...evidence.properties, discPath: base.discPath, certainty: 'confident' };
  }
}

function applyPeerClassification(base: ParseResult, { as, properties }: PeerClassification): ParseResult {
  if (as === 'leftOut') return { ...base, sample: true };
  if (as === 'mirrored' || !properties) return { ...base, sample: undefined, certainty: 'guess' };
  return omitUndefined({ ...properties, discPath: base.discPath, certainty: as });
}

function applyNfo(base: ParseResult, nfo: Partial<Properties>): ParseResult {
  const { season: _season, episodes: _episodes, absolute: _absolute, date: _date, ...unnumbered } = base;
  const becomesMovie = nfo.kind === 'movie' && nfo.title !== undefined;
  const ids = (base.ids || nfo.ids) && { ...base.ids, ...nfo.ids };
  const kind = becomesMovie || nfo.kind === 'episode' ? nfo.kind : undefined;
  const merged = {
    ...(becomesMovie ? unnumbered : base),
    ...omitUndefined({ ...nfo, kind, ids }),
  } as ParseResult;
  // An NFO title such as "The Office (US)" repeats the country that was parsed from the name.
  const countrySuffix = ` (${merged.country})`;
  if (merged.country && merged.title?.endsWith(countrySuffix))
    merged.title = merged.title.slice(0, -countrySuffix.length);
  if (merged.kind === 'episode' && !(merged.episodes ?? merged.date ?? merged.extra)) return base;
  if (!merged.title || !(nfo.title || nfo.episodes || nfo.year)) return merged;
  return { ...merged, certainty: merged.kind === 'episode' || merged.year ? 'confident' : 'likely' };
}
