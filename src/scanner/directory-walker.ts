import type { MountInfo } from '../linux/mount-table.js';
import { intersectTraversePermissions, type TraversePermission } from '../model/access.js';
import { countSkip } from '../model/scan-report.js';
import type { Directory } from '../model/source.js';
import { type BytePath, getParentPath, joinPath, ROOT_PATH } from '../util/byte-path.js';
import { isSerializedError, type SerializedError } from '../util/serialized-error.js';
import type { DirtyDirectory } from './dirty-directory-set.js';
import { getSourceKind } from './file-system-types.js';
import { MAX_INLINE_STAT_FILES, MAX_PREFETCH_COUNT } from './limits.js';
import type { PassContext } from './pass-context.js';
import type { DirectoryContents } from './worker/list-directory.js';

const PREFETCH_INTERVAL = 16;

/** A directory to visit. */
export interface WalkNode {
  path: BytePath;
  /** The entries to check. If undefined, the directory is scanned recursively. */
  dirty?: DirtyDirectory;
  /** State from the parent directory. Undefined for a start node. */
  inherited?: { permission: TraversePermission; device: number; isInDownload: boolean };
  result?: Promise<ListingResult>;
  /** The next node in depth-first order, among those discovered so far. */
  next?: WalkNode;
}

export interface DirectoryListing {
  path: BytePath;
  /** The catalog's row from before this pass. */
  stored: Directory | undefined;
  mount: MountInfo;
  permission: TraversePermission;
  contents: DirectoryContents;
  /** If set, the listing covers only these names. */
  nameFilter: Set<BytePath> | undefined;
  hasDownloadMarker(name: BytePath): boolean;
  children: WalkNode[];
}

export type ListingFailure = SerializedError & Pick<DirectoryListing, 'stored' | 'mount'>;
type ListingResult = DirectoryListing | ListingFailure;

/** Lists directories in depth-first order, and prefetches the upcoming listings. */
export class DirectoryWalker {
  private currentNode: WalkNode | undefined;
  private visitedCount = 0;

  constructor(
    private readonly context: PassContext,
    startNodes: WalkNode[],
  ) {
    linkNodes(startNodes, undefined);
  }

  /** Nodes must be requested in depth-first order, but may be skipped. */
  getListing(node: WalkNode): Promise<ListingResult> {
    // Unlink the visited node, so that its listing and its successors can be garbage-collected.
    if (this.currentNode) this.currentNode.result = this.currentNode.next = undefined;
    this.currentNode = node;
    node.result ??= this.startListing(node);
    // Prefetching at intervals fills the request batches.
    if (this.visitedCount++ % PREFETCH_INTERVAL === 0) this.prefetchListings();
    return node.result;
  }

  stop(): void {
    this.currentNode = undefined;
  }

  private prefetchListings(): void {
    let node = this.currentNode;
    for (let count = 0; node && count < MAX_PREFETCH_COUNT; count++, node = node.next)
      node.result ??= this.startListing(node);
  }

  private startListing(node: WalkNode): Promise<ListingResult> {
    const result = this.listNode(node);
    // Avoids an unhandled rejection if the node is skipped. `getListing` still rejects.
    result.catch(() => {});
    return result;
  }

  private async listNode(node: WalkNode): Promise<ListingResult> {
    const { catalog, source, root, mounts, watches, ignoreFiles } = this.context;
    const { path, dirty, inherited } = node;
    const stored = catalog.directories.findByPath(source.id, path);
    let mount = mounts.getMount(path);
    const isSameMount = stored?.mountPoint === mount.mountPoint;
    const nameFilter = dirty && !dirty.checkAllNames && isSameMount ? dirty.changedNames : undefined;
    const contents = await this.context.getWorkers(mount).listBatcher.submitRequest({
      root: root.path,
      path,
      fileSystemType: mount.type,
      ignorePatterns: source.options.ignore ?? [],
      inheritedIgnoreFiles: ignoreFiles.listInheritedFiles(path),
      inotifyFd: watches?.fd,
      nameFilter,
      isInDownload: inherited?.isInDownload,
      // One line more than a worker can match, so that a larger directory never matches.
      expectedStatLines:
        stored && !nameFilter ? catalog.copies.getStatLines(stored.id, MAX_INLINE_STAT_FILES + 1) : undefined,
    });
    const toFailure = (error: SerializedError): ListingFailure => ({ ...error, stored, mount });
    if (isSerializedError(contents)) return toFailure(contents);
    if (!this.currentNode) return toFailure({ errorCode: 'cancelled', summary: 'the scan was cancelled' });
    if (inherited && inherited.device !== contents.device) {
      mounts.reloadMountTable();
      if (mounts.isExcluded(path))
        return toFailure({ errorCode: 'internal', systemCode: 'ENOENT', summary: 'hidden by a new mount' });
      mount = mounts.getMount(path);
    }

    const permission = intersectTraversePermissions(
      inherited ? inherited.permission : this.getAncestorPermission(path),
      contents.permission,
    );
    // A change to either affects every descendant, so list the directory again without a filter.
    if (ignoreFiles.updateFiles(path, contents.ignoreFiles) || permission !== stored?.traversePermission) {
      node.dirty = undefined;
      if (nameFilter) return this.listNode(node);
    }
    if (typeof contents.watchId === 'number') watches?.add(path, contents.watchId);
    if (contents.ancestorWatches) watches?.addAncestors(contents.ancestorWatches);
    if (typeof contents.watchId !== 'number' || getSourceKind(mount.type) === 'remote')
      this.context.outcome.needsPolling = true;

    const markedNames = contents.markedNames === true ? undefined : new Set(contents.markedNames);
    const hasDownloadMarker = (name: BytePath) => markedNames?.has(name) ?? true;
    const listing: DirectoryListing = {
      path,
      stored,
      mount,
      permission,
      contents,
      nameFilter,
      hasDownloadMarker,
      children: [],
    };
    this.addChildNodes(node, listing);
    return listing;
  }

  private addChildNodes(node: WalkNode, listing: DirectoryListing): void {
    const { path, permission, contents, hasDownloadMarker, children } = listing;
    const { catalog, source, mounts } = this.context;
    const includedNames = contents.subdirectories.filter((name) => !mounts.isExcluded(joinPath(path, name)));
    const excludedCount = contents.subdirectories.length - includedNames.length;
    if (excludedCount > 0) countSkip(contents.skipCounts, 'ignored', excludedCount);
    contents.subdirectories = includedNames;

    const { dirty } = node;
    for (const name of contents.subdirectories) {
      const childPath = joinPath(path, name);
      const isUnchanged = dirty && !dirty.changedNames.has(name);
      if (isUnchanged && catalog.directories.findByPath(source.id, childPath)?.missing === 0) continue;
      children.push({
        path: childPath,
        inherited: { permission, device: contents.device, isInDownload: hasDownloadMarker(name) },
      });
    }
    if (children.length === 0) return;
    node.next = linkNodes(children, node.next);
    this.prefetchListings();
  }

  private getAncestorPermission(path: BytePath): TraversePermission {
    const { catalog, source, root } = this.context;
    const parent =
      path === ROOT_PATH ? undefined : catalog.directories.findByPath(source.id, getParentPath(path));
    return parent ? parent.traversePermission : root.permission;
  }
}

/** Links `nodes` in front of `tail`, and returns the head of the list. */
function linkNodes(nodes: WalkNode[], tail: WalkNode | undefined): WalkNode | undefined {
  for (const [index, node] of nodes.entries()) node.next = nodes[index + 1] ?? tail;
  return nodes[0] ?? tail;
}
