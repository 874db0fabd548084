import type { Catalog } from '../catalog/catalog.js';
import { deriveReadToken, loadFullAccessToken } from '../config/token.js';
import { MAX_FULLY_HASHED_SIZE } from '../hashing/sampling.js';
import { type CopyLocation, isLocalCopy } from '../model/copy.js';
import { getNodeInode, isVerifiedNodeId } from '../model/node-id.js';
import { BlobReader } from '../storage/blob-reader.js';
import type { ContentReader } from '../storage/content-reader.js';
import { isCopyPossiblyOffline, LocalReader } from '../storage/local-reader.js';
import { MemberReader } from '../storage/member-reader.js';
import { OpenFile } from '../storage/open-file.js';
import { wrapReadError } from '../storage/read-error.js';
import { SourceIo } from '../storage/source-io.js';
import { UnchangedReader } from '../storage/unchanged-reader.js';
import { MidfsError } from '../util/errors.js';
import { type BlobCatalog, BlobLocator } from './blob-locator.js';

const MAX_FALLBACK_COPIES = 8;

/** For a small file the midhash covers every byte, so the check at open is a verification. */
const hasVerifiedContent = ({ copy, hasChangedStat }: Pick<ContentReader, 'copy' | 'hasChangedStat'>) =>
  copy.stat.size <= MAX_FULLY_HASHED_SIZE ? copy.midhash !== null : copy.verified === 1 && !hasChangedStat;

/** Opens files by inode. Each source has its own worker pool. */
export class FileOpener {
  private readonly ioBySource = new Map<number, SourceIo>();
  private readonly openFiles = new Set<OpenFile>();
  private readonly blobLocator?: BlobLocator;

  /**
   * `onStaleCopy` receives each copy that differs from the catalog, and with `needsHash` each that must be hashed
   * before a full-hash CID can be served. `stateDirectory` holds the token and the blobs.
   */
  constructor(
    private readonly catalog: Pick<Catalog, 'copyLocations'> & BlobCatalog,
    private readonly onStaleCopy: (copyId: number, needsHash?: boolean) => void,
    private readonly stateDirectory?: string,
  ) {
    if (stateDirectory !== undefined) this.blobLocator = new BlobLocator(catalog, stateDirectory);
  }

  /**
   * Opens the serving copy of a node, or else a copy verified to be identical. For the node of a full-hash CID,
   * the serving copy must be verified too. Pass `copyId` to restore a handle after a restart. `localOnly`
   * excludes peers' copies. Throws a `MidfsError`.
   */
  async open(nodeId: number, copyId?: number, localOnly = false): Promise<OpenFile> {
    const [inode, requiresVerifiedCopy] = [getNodeInode(nodeId), isVerifiedNodeId(nodeId)];
    const servingCopy = this.catalog.copyLocations.findServingCopy(inode, copyId);
    const attachment = servingCopy ? undefined : this.blobLocator?.findAttachment(inode);
    if (attachment) {
      const reader = await BlobReader.open(...attachment).catch((cause) => {
        throw this.reportReadError(attachment[0], cause);
      });
      return this.createOpenFile(reader, () => []);
    }
    if (localOnly && servingCopy && !isLocalCopy(servingCopy))
      throw new MidfsError(
        'unreachable',
        `inode ${inode} is served by a peer, but the request is local-only`,
      );
    const cached = servingCopy && this.blobLocator?.findCachedCopy(servingCopy);
    if (cached && (!requiresVerifiedCopy || hasVerifiedContent({ copy: servingCopy, hasChangedStat: false })))
      try {
        return this.createOpenFile(await BlobReader.open(...cached), () => []);
      } catch {
        this.onStaleCopy(servingCopy.id);
      }
    const listFallbacks = () =>
      this.listFallbackCopies(inode).filter((copy) => !localOnly || isLocalCopy(copy));
    const candidates = this.iterateCandidates(servingCopy, listFallbacks);
    const reader = await this.openFirstAvailable(candidates, requiresVerifiedCopy, servingCopy);
    return this.createOpenFile(reader, listFallbacks);
  }

  /** Opens the serving copy of a node if that cannot block. Otherwise use `open`. */
  tryOpen(nodeId: number): OpenFile | undefined {
    const copy = isVerifiedNodeId(nodeId) ? undefined : this.catalog.copyLocations.findServingCopy(nodeId);
    const cached = copy && this.blobLocator?.findCachedCopy(copy);
    if (cached) {
      const reader = BlobReader.tryOpen(...cached);
      return reader && this.createOpenFile(reader, () => []);
    }
    if (!copy || !isLocalCopy(copy) || copy.storage !== null || this.isPossiblyOffline(copy))
      return undefined;
    const reader = LocalReader.tryOpen(copy, this.getSourceIo(copy));
    return reader && this.createOpenFile(reader, () => this.listFallbackCopies(nodeId));
  }

  /** Returns the sorted ids of the sources that have an open file. */
  getActiveSourceIds(): number[] {
    const sourceIds = new Set(
      this.openFiles
        .values()
        .flatMap(({ reader }) => (reader.blobFd === undefined ? [reader.copy.sourceId] : [])),
    );
    return [...sourceIds].sort((left, right) => left - right);
  }

  private createOpenFile(reader: ContentReader, listFallbacks: () => CopyLocation[]): OpenFile {
    const file: OpenFile = new OpenFile(reader, {
      openFallback: (failedReader, triedCopyIds) =>
        this.openFallback(listFallbacks(), failedReader, triedCopyIds),
      reportReadError: (reader, cause) => this.reportReadError(reader.copy, cause),
      onClose: () => this.openFiles.delete(file),
    });
    this.openFiles.add(file);
    return file;
  }

  /** Lazy, because the serving copy almost always opens. */
  private *iterateCandidates(
    servingCopy: CopyLocation | undefined,
    listFallbacks: () => CopyLocation[],
  ): Iterable<CopyLocation> {
    const isPossiblyOffline = servingCopy !== undefined && this.isPossiblyOffline(servingCopy);
    if (servingCopy && !isPossiblyOffline) yield servingCopy;
    const fallbackCopies = listFallbacks().filter(({ id }) => id !== servingCopy?.id);
    yield* this.sortByAvailability(isPossiblyOffline ? [servingCopy, ...fallbackCopies] : fallbackCopies);
  }

  private async openFallback(
    fallbackCopies: CopyLocation[],
    failedReader: ContentReader,
    triedCopyIds: number[],
  ): Promise<ContentReader | undefined> {
    if (failedReader.blobFd !== undefined) return this.openCachedOriginal(failedReader.copy);
    // Data already read from an unverified copy may differ from the fallback's.
    if (failedReader.hasChangedStat || !fallbackCopies.some(({ id }) => id === failedReader.copy.id))
      return undefined;
    const untried = fallbackCopies.filter(({ id }) => !triedCopyIds.includes(id));
    const requiresVerifiedCopy = failedReader instanceof UnchangedReader;
    return this.openFirstAvailable(this.sortByAvailability(untried), requiresVerifiedCopy).catch(
      () => undefined,
    );
  }

  /** Returns undefined for an attachment, and for a copy that has changed since it was cached. */
  private async openCachedOriginal(copy: CopyLocation): Promise<ContentReader | undefined> {
    const reader = copy.id > 0 ? await this.openLocalCopy(copy).catch(() => undefined) : undefined;
    if (!reader?.hasChangedStat) return reader;
    reader.close();
    return undefined;
  }

  private async openFirstAvailable(
    copies: Iterable<CopyLocation>,
    requiresVerifiedCopy: boolean,
    servingCopy?: CopyLocation,
  ): Promise<ContentReader> {
    let errorToThrow: MidfsError | undefined;
    let unverifiedCopyId: number | undefined;
    for (const copy of copies) {
      try {
        const reader = await (isLocalCopy(copy) ? this.openLocalCopy(copy) : this.openPeerCopy(copy));
        if (reader.hasChangedStat) this.onStaleCopy(copy.id);
        if (hasVerifiedContent(reader)) return requiresVerifiedCopy ? new UnchangedReader(reader) : reader;
        if (copy === servingCopy && !requiresVerifiedCopy) return reader;
        if (requiresVerifiedCopy && isLocalCopy(copy)) unverifiedCopyId ??= copy.id;
        reader.close();
      } catch (cause) {
        const error = this.reportReadError(copy, cause);
        if (copy === servingCopy || !errorToThrow) errorToThrow = error;
        // A permission error on the serving copy must not be bypassed through a more permissive copy.
        if (copy === servingCopy && error.code === 'denied') break;
      }
    }
    if (unverifiedCopyId !== undefined) this.onStaleCopy(unverifiedCopyId, true);
    throw errorToThrow ?? new MidfsError('changed', 'every copy of the file is missing or has changed');
  }

  private openLocalCopy(copy: CopyLocation): Promise<ContentReader> {
    const io = this.getSourceIo(copy);
    return copy.storage === null ? LocalReader.open(copy, io) : MemberReader.open(copy, copy.storage, io);
  }

  private async openPeerCopy(copy: CopyLocation): Promise<ContentReader> {
    if (this.stateDirectory === undefined)
      throw new Error('cannot read from a peer without a state directory');
    const { PeerReader } = await import('../storage/peer-reader.js');
    return PeerReader.open(copy, deriveReadToken(loadFullAccessToken(this.stateDirectory)));
  }

  private reportReadError(copy: CopyLocation, cause: unknown): MidfsError {
    this.onStaleCopy(copy.id);
    return wrapReadError(cause, copy);
  }

  private listFallbackCopies(inode: number): CopyLocation[] {
    return this.catalog.copyLocations.listVerifiedCopies(inode, MAX_FULLY_HASHED_SIZE, MAX_FALLBACK_COPIES);
  }

  private sortByAvailability(copies: CopyLocation[]): CopyLocation[] {
    return copies.sort(
      (left, right) => Number(this.isPossiblyOffline(left)) - Number(this.isPossiblyOffline(right)),
    );
  }

  private isPossiblyOffline(copy: CopyLocation): boolean {
    return isCopyPossiblyOffline(copy, this.getSourceIo(copy));
  }

  getSourceIo({ sourceId }: CopyLocation): SourceIo {
    return this.ioBySource.getOrInsertComputed(sourceId, () => new SourceIo());
  }
}
