// Properties of file systems, by their type in the mount table.
import type { SourceKind } from '../model/source.js';

const createTypeMatcher = (typeList: string) => {
  const types = new Set(typeList.split(' '));
  return (type: string) => types.has(type.replace(/^fuse\./, ''));
};

const SMB_TYPES = 'cifs smb3 smbfs';
const CLOUD_TYPES =
  'rclone sshfs s3fs gcsfuse goofys geesefs mountpoint-s3 blobfuse2 davfs curlftpfs gvfsd-fuse';
const CLOUD_DRIVE_TYPES = 'plexdrive google-drive-ocamlfuse onedriver';

const isNetworkFileSystem = createTypeMatcher(
  `nfs nfs4 afs ceph ceph-fuse glusterfs lustre juicefs 9p ${SMB_TYPES} ${CLOUD_TYPES} ${CLOUD_DRIVE_TYPES}`,
);
const hasSyntheticInodes = createTypeMatcher(
  `vfat msdos exfat fuseblk mergerfs ${SMB_TYPES} ${CLOUD_TYPES} ${CLOUD_DRIVE_TYPES}`,
);

export const getSourceKind = (type: string): SourceKind => (isNetworkFileSystem(type) ? 'remote' : 'local');

/** Returns true if a file keeps its inode number across remounts. */
export const hasStableInodes = (type: string) => !hasSyntheticInodes(type);

/** Returns true if zeros that were written to a file may be reported as a hole. */
export const canCompressZeros = createTypeMatcher('zfs btrfs bcachefs squashfs erofs');

/** Returns true if a block count below the file size proves that the file has holes. */
export const hasExactBlockCounts = createTypeMatcher('ext2 ext3 ext4 xfs tmpfs');
