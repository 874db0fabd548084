import type { Catalog } from '../../catalog/catalog.js';
import { type OwnerLookupKey, WHOLE_DIRECTORY } from '../../catalog/classifications.js';
import type { Properties } from '../../contracts/properties.js';
import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { getWorkTitle, MEDIA_KINDS } from '../../model/media-kinds.js';
import { needsVideoOwner, type SidecarRole } from '../../model/sidecar-role.js';
import { getExtension, type OwnerCandidate, parseVideoPath } from '../../parser/index.js';
import { getTitleKey } from '../../parser/keys.js';
import { getDirectorySeason } from '../../parser/sidecars/candidate.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import type { Context } from '../context.js';
import { findLinkedOwner } from '../links/sidecar-owners.js';
import { findAncestor } from './members.js';
import { buildSubjectIndex, listSubjectKeys, type SubjectIndex } from './subject-index.js';

/** A directory with more works than this is a collection, whatever its name. */
const MAX_WORK_COUNT = 16;

export interface OwnerSearch {
  /** The sidecar is classified again when the media at one of these changes. */
  searched: OwnerLookupKey[];
  match?: { media: Copy; role: SidecarRole };
  /** The result is unknown until the scan of this directory ends. */
  blockedByDirectoryId?: number | null;
}

/** Finds the media that sidecars belong to. It caches, so it is valid only while no media are classified. */
export class OwnerFinder {
  private readonly catalog: Catalog;
  private readonly workCopies = new Map<number, Copy | undefined>();
  private readonly soleCopies = new Map<string, Copy | undefined>();
  private readonly subjectIndexes = new Map<string, SubjectIndex>();
  private hasLinks?: boolean;

  constructor(private readonly context: Context<'scans'>) {
    this.catalog = context.catalog;
  }

  findOwner(copy: Copy, candidates: Iterable<OwnerCandidate>): OwnerSearch {
    const searched: OwnerLookupKey[] = [];
    for (const candidate of candidates) {
      const { levelsUp, role, subject } = candidate;
      const { directoryId, namePrefix } = findAncestor(this.catalog, copy, levelsUp);
      if (directoryId === undefined) continue;
      const stem = subject === undefined ? candidate.stem : undefined;
      // Whether a directory contains exactly one work is unknown until its scan ends.
      if (stem === undefined && this.context.scans.openDirectories.has(directoryId))
        return { searched, blockedByDirectoryId: directoryId };
      searched.push([directoryId, stem ?? WHOLE_DIRECTORY]);
      const media =
        (stem === undefined
          ? this.findInDirectory(directoryId, candidate)
          : this.catalog.relations.findMediaByStem(directoryId, stem, namePrefix, prefersAudio(copy))) ??
        (subject === undefined ? this.findBehindLink(directoryId, stem, role) : undefined);
      if (!media || (needsVideoOwner(role) && media.type === 'audio')) continue;
      const match = { media, role: subject === undefined ? role : widenRole(role, media) };
      return { searched, match, blockedByDirectoryId: media.blockedByDirectoryId };
    }
    return { searched };
  }

  private findBehindLink(directoryId: number, stem: string | undefined, role: SidecarRole): Copy | undefined {
    this.hasLinks ??= this.catalog.symbolicLinks.hasAnyLink();
    if (!this.hasLinks) return undefined;
    return this.soleCopies.getOrInsertComputed(
      `link/${directoryId}/${role.scope}/${stem ?? WHOLE_DIRECTORY}`,
      () => findLinkedOwner(this.catalog, directoryId, stem, role.scope === 'file'),
    );
  }

  private findInDirectory(directoryId: number, { subject, role }: OwnerCandidate): Copy | undefined {
    if (role.scope !== 'file') {
      const copy = this.findWorkCopy(directoryId);
      return copy && (subject === undefined || describesWork(subject, copy)) ? copy : undefined;
    }
    if (subject !== undefined) return this.findBySubject(directoryId, subject, role);
    const isForVideo = role.type === 'subtitle' || needsVideoOwner(role);
    return (
      (isForVideo ? this.findSoleCopy(directoryId, true) : undefined) ?? this.findSoleCopy(directoryId, false)
    );
  }

  private findSoleCopy(directoryId: number, onlyVideo: boolean): Copy | undefined {
    return this.soleCopies.getOrInsertComputed(`${directoryId}/${onlyVideo}`, () =>
      this.findCopy(this.catalog.owners.findSoleContentCopyId(directoryId, onlyVideo)),
    );
  }

  /** Returns a copy of the only work in a subtree, or else of the work that the directory is named after. */
  private findWorkCopy(directoryId: number): Copy | undefined {
    return this.workCopies.getOrInsertComputed(directoryId, () => {
      const { owners } = this.catalog;
      const workIds = owners.listWorkIds(directoryId, MAX_WORK_COUNT + 1);
      if (workIds.length > MAX_WORK_COUNT) return undefined;
      const copies = workIds.flatMap((id) => this.findCopy(owners.findFirstCopyId(directoryId, id)) ?? []);
      const name = this.getDirectoryName(directoryId);
      if (copies.length <= 1)
        return copies.find((copy) => copy.directoryId === directoryId || !isArtistName(name, copy));
      const getKind = (copy: Copy) => parseDetails(copy).properties?.kind;
      const copiesByKind = Map.groupBy(copies, getKind);
      // Several works of one kind are a collection, which may be named after the first.
      const named = copies.filter(
        (copy) => copiesByKind.get(getKind(copy))?.length === 1 && describesWork(name, copy, true),
      );
      const getRank = (copy: Copy) =>
        (copy.directoryId === directoryId ? 0 : 4) +
        (copy.type === 'audio' ? 2 : Number(getKind(copy) !== 'episode'));
      return named.sort((left, right) => getRank(left) - getRank(right))[0];
    });
  }

  private findBySubject(directoryId: number, subject: string, role: SidecarRole): Copy | undefined {
    const getIndex = (isRecursive: boolean) =>
      this.subjectIndexes.getOrInsertComputed(`${directoryId}/${isRecursive}`, () =>
        buildSubjectIndex(this.catalog.owners.listVideos(directoryId, isRecursive)),
      );
    // The videos of one work may be in its season, part or disc directories.
    const index =
      getIndex(false).size === 0 && this.findWorkCopy(directoryId) ? getIndex(true) : getIndex(false);
    if (index.size === 0) return undefined;
    const keys = listSubjectKeys(subject, {
      ignoresTitle: getDirectorySeason(this.getDirectoryName(directoryId)) !== undefined,
      matchesFirstPart: role.type === 'nfo' || role.type === 'artwork',
    });
    return this.findCopy(keys.map((key) => index.get(key)).find((copyId) => copyId !== undefined));
  }

  private getDirectoryName(directoryId: number): string {
    return decodePath(getBaseName(this.catalog.directories.getById(directoryId).path));
  }

  private findCopy(copyId: number | null | undefined): Copy | undefined {
    return copyId ? this.catalog.copies.findById(copyId) : undefined;
  }
}

/** A track and its music video may have one stem. */
const prefersAudio = ({ type, name }: Copy) => type === 'cue' || getExtension(name).endsWith('lrc');

/** The image in the directory of an artist or author is no cover, even if there is only one album. */
function isArtistName(name: string, copy: Copy): boolean {
  const { artist, author } = parseDetails(copy).properties ?? {};
  return (
    copy.type === 'audio' &&
    getTitleKey(name) === getTitleKey(artist ?? author ?? '/') &&
    !describesWork(name, copy)
  );
}

/** The NFO file of a movie in parts describes all of them. */
function widenRole(role: SidecarRole, media: Copy): SidecarRole {
  const { kind, part } = parseDetails(media).properties ?? {};
  return role.type === 'nfo' && kind === 'movie' && part ? { type: 'nfo', scope: 'work' } : role;
}

/** Returns true if `name` names the work of `copy`, and not one of its episodes or, unless allowed, seasons. */
function describesWork(name: string, copy: Copy, allowsSeason = false): boolean {
  const { properties } = parseDetails(copy);
  if (!properties) return false;
  const titleKey = getTitleKey(getWorkTitle(properties) ?? '');
  if (MEDIA_KINDS[properties.kind].structure === 'album') return getTitleKey(name).includes(titleKey);
  if (getTitleKey(name) === titleKey) return true;
  const parsed: Properties = parseVideoPath(`${name}.mkv`);
  const isNumbered = (parsed.episodes ?? parsed.absolute ?? parsed.date ?? parsed.extra) !== undefined;
  return (
    getTitleKey(parsed.title ?? '') === titleKey &&
    (allowsSeason || (!isNumbered && parsed.season === undefined)) &&
    (!parsed.year || !properties.year || parsed.year === properties.year)
  );
}
