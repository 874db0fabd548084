// The lines of `written-files.jsonl`, which records what users wrote through the mount.
import type { ContentReference } from '../contracts/corrections.js';
import type { Access } from './access.js';
import type { AttachmentName } from './attachment.js';
import type { BlobRef } from './blob.js';

interface Version {
  id: string;
  /** When it was written, in ISO 8601. */
  at: string;
}

/** A sidecar of a media file, or of its season or work. With no `blob`, it hides the sidecar at its path. */
export interface AttachedFile extends Version {
  owner: ContentReference;
  name: AttachmentName;
  blob?: BlobRef;
  /** In milliseconds. */
  mtime: number;
}

/** A file that belongs to no media file, and so stays at its path. With no `blob`, it is an empty directory. */
export interface PinnedFile extends Version {
  /** Relative to the mount point. */
  path: string;
  access?: Access;
  blob?: BlobRef;
  mtime: number;
}

export type WrittenFile = AttachedFile | PinnedFile;

/** For each `id`, the last line counts. */
export type WrittenFileLine = WrittenFile | { id: string; removed: true };

/** A line of `midfs export`. `data` is the blob in base64. */
export interface ExportedFile {
  written: WrittenFile;
  data?: string;
}
