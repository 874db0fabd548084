import { randomUUID } from 'node:crypto';
import { selectContentRecords } from '../../catalog/content-records.js';
import { findTaggedWorkId } from '../../catalog/tags.js';
import {
  isContentRule,
  isNamingRule,
  isTagRule,
  type JournalLine,
  type Rule,
} from '../../contracts/corrections.js';
import type { Content, QuickHashes } from '../../model/content.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import { sortByRank } from '../../util/sort-by-rank.js';
import { reclassifyContents } from '../classify/works.js';
import type { Context } from '../context.js';
import { listChangedContentIds, listCoveredContentIds } from '../rules/affected.js';

/** Applies `lines` to the catalog. They are appended to the journal when the transaction commits. */
function saveLines(context: Context<'journal'>, lines: JournalLine[]): void {
  for (const line of lines) context.journal.pendingLines.push(line);
  applyLines(context, lines);
}

/** Like `saveLines`, and reclassifies every content that they may affect. */
export function saveLinesAndReclassify(context: Context<'dirty' | 'journal'>, lines: JournalLine[]): void {
  for (const line of lines) context.journal.pendingLines.push(line);
  applyLinesAndReclassify(context, lines);
}

/** Applies `lines` that are already in the journal, and reclassifies every content that they may affect. */
export function applyLinesAndReclassify(context: Context<'dirty'>, lines: JournalLine[]): void {
  const { catalog } = context;
  const replaced = lines.flatMap(({ id }) => catalog.corrections.findLine(id) ?? []);
  const records = [...replaced, ...lines].filter((line): boolean => !isTagRule(line));
  applyLines(context, lines);
  for (const rule of [...replaced, ...lines].filter(isTagRule)) enqueueTaggedItems(context, rule);
  const contentIds = new Set([
    ...records.flatMap((line) => ('replaces' in line ? listContentIds(context, line) : [])),
    ...lines
      .filter(isNamingRule)
      .flatMap((rule) => ('tags' in rule.typed ? [] : listCoveredContentIds(catalog, rule))),
    ...listChangedContentIds(catalog, new Set(replaced.filter(isNamingRule).map(({ id }) => id))),
  ]);
  // A flag changes only entries, so it must not expose the file to a newer parser.
  const flaggedIds = records.flatMap((line) => (isContentRule(line) ? listContentIds(context, line) : []));
  // Contents are placed in this order, so the version that has no label also has none at its new path.
  const getStemLength = (id: number) => catalog.entries.findBestMatch(id, null)?.name.lastIndexOf('.') ?? 0;
  const orderedIds = sortByRank([...contentIds], (id) => [-getStemLength(id)]);
  markCorrected(context, [...orderedIds, ...flaggedIds]);
  reclassifyContents(context, orderedIds);
}

const listContentIds = ({ catalog }: Context, hashes: QuickHashes) =>
  catalog.contents.listByQuickHashes(hashes).map(({ id }) => id);

/** Tags change only which views list a file. */
function enqueueTaggedItems(context: Context<'dirty'>, rule: Rule): void {
  const workId = findTaggedWorkId(context.catalog, rule);
  if (workId !== undefined) context.catalog.filtering.enqueueWorkItems(workId);
  else for (const id of listContentIds(context, rule)) context.dirty.markContent(id);
}

function markCorrected({ catalog, dirty }: Context<'dirty'>, contentIds: number[]): void {
  for (const id of contentIds)
    dirty.itemsBeforeCorrection.getOrInsertComputed(id, () => catalog.items.listByContent(id));
}

function applyLines({ catalog: { corrections, rules } }: Context, lines: JournalLine[]): void {
  for (const line of lines) {
    if ('removed' in line) corrections.saveRemoval(line);
    else if ('scope' in line) rules.saveRule(line);
    else corrections.saveCorrection(line);
  }
}

/** Returns the corrections and flags that follow a content with `hashes`, latest first. */
const listRecords = ({ catalog }: Context, hashes: QuickHashes) => [
  ...catalog.corrections.listByQuickHashes(hashes),
  ...catalog.rules
    .listByMidhash(hashes.midhash)
    .filter((rule) => isContentRule(rule) && rule.fingerprint === hashes.fingerprint),
];

/** Copies the corrections of an edited file to its new content, which is still the same title. */
export function inheritCorrections(
  context: Context<'journal'>,
  oldContent: Content,
  newContent: Content,
  copy: Copy,
): void {
  const { midhash, fingerprint, sha256 } = newContent;
  if (midhash === null || fingerprint === null) return;
  const listApplicable = (content: Content) =>
    selectContentRecords(context.catalog, listRecords(context, content), content);
  if (listApplicable(newContent).some((correction) => correction.sha256)) return;
  const target = { midhash, fingerprint, sha256: sha256 ?? undefined, copy: getDisplayPath(copy) };
  const oldestFirst = listApplicable(oldContent).reverse();
  const inherited = oldestFirst.map((correction) => ({ ...correction, id: randomUUID(), ...target }));
  saveLines(context, inherited);
}

/** Adds the SHA-256 of a newly hashed copy to its corrections, so that they cannot apply to a collision. */
export function pinCorrections(
  context: Context<'dirty' | 'journal'>,
  copyId: number,
  hashes: QuickHashes,
): void {
  const { contents, copies } = context.catalog;
  const candidates = listRecords(context, hashes);
  const copy = candidates.length > 0 ? copies.findById(copyId) : undefined;
  const sha256 = copy && contents.getById(copy.contentId).sha256;
  if (!copy || !sha256) return;
  const knownPaths = new Set(
    contents.listByQuickHashes(hashes).flatMap(({ id }) => copies.listByContent(id).map(getDisplayPath)),
  );
  const isThisCopy = (path: string) => path === getDisplayPath(copy) || !knownPaths.has(path);
  const unpinned = candidates.filter((correction) => !correction.sha256 && isThisCopy(correction.copy));
  const pinned = unpinned.reverse().map((correction) => ({ ...correction, sha256 }));
  saveLines(context, pinned);
  // A correction that matched by quick hashes may have been for other bytes.
  if (candidates.some((correction) => correction.sha256 && correction.sha256 !== sha256))
    reclassifyCorrected(context, hashes);
}

/** Call it when the contents with these `hashes` were split, since a correction may be on the wrong one. */
export function reclassifyCorrected(context: Context<'dirty'>, hashes: QuickHashes): void {
  const records = listRecords(context, hashes);
  if (records.length === 0) return;
  const contentIds = listContentIds(context, hashes);
  markCorrected(context, contentIds);
  for (const id of contentIds) context.dirty.markContent(id);
  if (!records.every(isContentRule)) reclassifyContents(context, contentIds);
}
