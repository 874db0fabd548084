import type { Access } from '../model/access.js';
import type { AllowOtherOptions } from '../model/settings.js';
import { type Caller, hasReadPermission } from './caller.js';

/** Computes the owner, group and mode that the VFS reports. */
export class Permissions {
  readonly directoryAccess: Access;
  private readonly owner = { uid: process.geteuid?.() ?? 0, gid: process.getegid?.() ?? 0 };
  private readonly defaultFileAccess: Access = { mode: 0o444, ...this.owner };

  constructor(private readonly allowOtherOptions?: AllowOtherOptions) {
    this.directoryAccess = {
      mode: allowOtherOptions?.directoryMode ?? 0o755,
      uid: allowOtherOptions?.uid ?? this.owner.uid,
      gid: allowOtherOptions?.gid ?? this.owner.gid,
    };
  }

  /**
   * Without `--allow-other` only the owner can access the mount, and the source enforces its own permissions.
   */
  getFileAccess(mode: number, uid: number, gid: number): Access {
    const { allowOtherOptions } = this;
    if (!allowOtherOptions) return this.defaultFileAccess;
    return {
      mode: allowOtherOptions.fileMode ?? mode,
      uid: allowOtherOptions.uid ?? uid,
      gid: allowOtherOptions.gid ?? gid,
    };
  }

  /** Root and the daemon's user need no check: the daemon opens files with no more privileges than theirs. */
  isUnrestricted({ uid }: Caller): boolean {
    return !this.allowOtherOptions || uid === 0 || uid === this.owner.uid;
  }

  /** Applies the configured overrides to `access`, which is a source's. The caller is in group `knownGid`. */
  canRead(caller: Caller, { mode, uid, gid }: Access, knownGid?: number): boolean {
    return (
      this.isUnrestricted(caller) || hasReadPermission(caller, this.getFileAccess(mode, uid, gid), knownGid)
    );
  }

  /**
   * Returns true if `caller`, who passed `catalogAccess`, may also read under `liveAccess`. Only the primary
   * group is known, so an ambiguous case is denied until the catalog is updated.
   */
  canStillRead(caller: Caller, catalogAccess: Access, liveAccess: Access): boolean {
    if (this.isUnrestricted(caller)) return true;
    const previous = this.getFileAccess(catalogAccess.mode, catalogAccess.uid, catalogAccess.gid);
    const current = this.getFileAccess(liveAccess.mode, liveAccess.uid, liveAccess.gid);
    if (current.uid === previous.uid && current.gid === previous.gid && (previous.mode & ~current.mode) === 0)
      return true;
    const requiredBits = caller.uid === current.uid ? 0o400 : caller.gid === current.gid ? 0o040 : 0o044;
    return (current.mode & requiredBits) === requiredBits;
  }
}
