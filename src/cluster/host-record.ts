import { isUtf8 } from 'node:buffer';
import { type HostFileValue, type HostRecordValue, hostRecordSchema } from '../contracts/etcd-schema.js';
import { MAX_NAME_BYTES } from '../layout/safe-name.js';
import type { HostFile, HostRecord } from '../model/cluster-events.js';
import { getFileType, hasOriginalFileType, isPlainText } from '../parser/file-type.js';
import { type BytePath, decodePath, splitBytePath, toBytePath, toPathBuffer } from '../util/byte-path.js';
import { MAX_VALUE_BYTES } from './keys.js';
import { toOriginalClassification } from './original-kinds.js';

// Encodes and decodes the value of `/file/{id}/hosts/{host}`.

const MAX_PATH_BYTES = 4096;
const MAX_PATH_DEPTH = 256;

/** A valid path is a source name followed by a relative path that stays inside that source. */
function isValidPath(path: BytePath): boolean {
  const names = splitBytePath(path);
  const isValidName = (name: string) => !/^\.{0,2}$|\0/.test(name) && name.length <= MAX_NAME_BYTES;
  return (
    path.length <= MAX_PATH_BYTES &&
    names.length >= 2 &&
    names.length <= MAX_PATH_DEPTH &&
    names.every(isValidName)
  );
}

const decodeFilePath = ({ path = '', pathBase64 }: HostFileValue) =>
  toBytePath(pathBase64 ? Buffer.from(pathBase64, 'base64') : path);

const getPublishedType = (path: BytePath) =>
  getFileType(path) ?? (isPlainText(path) ? 'companion' : undefined);

function decodeHostFile(value: HostFileValue): HostFile {
  const path = decodeFilePath(value);
  const type = isValidPath(path) ? getPublishedType(path) : undefined;
  if (!type) throw new Error(`"${decodePath(path)}" is not the path of a media file in a source`);
  return {
    path,
    type,
    mtime: value.mtime,
    isPublic: value.public,
    links: value.links && { count: value.links.count, file: value.links.file },
    peerClassification: value.actual ?? value.stated,
  };
}

function encodeHostFile(file: HostFile): HostFileValue {
  const bytes = toPathBuffer(file.path);
  const isText = isUtf8(bytes);
  const stated = toOriginalClassification(file.peerClassification);
  return {
    path: isText ? bytes.toString() : undefined,
    pathBase64: isText ? undefined : bytes.toString('base64'),
    mtime: file.mtime,
    public: file.isPublic,
    links: file.links && { count: file.links.count, file: file.links.file },
    stated,
    actual: stated === file.peerClassification ? undefined : file.peerClassification,
  };
}

/** `hashes` holds the hash in the record id. Throws if `json` is invalid. */
export function parseHostRecord(json: unknown, hashes: { midhash?: string; sha256?: string }): HostRecord {
  const result = hostRecordSchema.safeParse(json);
  if (!result.success) {
    const [issue] = result.error.issues;
    throw new Error(`${issue?.path.join('.') || 'value'}: ${issue?.message}`);
  }
  const { data } = result;
  const midhash = hashes.midhash ?? data.midhash;
  const sha256 = hashes.sha256 ?? data.sha256;
  if (!midhash) throw new Error('midhash is missing');
  const moreFiles = data.moreFiles?.filter((file) => getPublishedType(decodeFilePath(file))) ?? [];
  const values = [...data.files, ...moreFiles];
  if (values.length > 0 && !(data.size && data.fingerprint))
    throw new Error('size or fingerprint is missing');
  const filesByPath = new Map(values.map(decodeHostFile).map((file) => [file.path, file]));
  const files = [...filesByPath.values()];
  const { version, size, fingerprint, verified } = data;
  return { version, size, fingerprint, midhash, sha256, verified: verified && !!sha256, files };
}

/** Omits the midhash if it is the record id. Files that are invalid or do not fit are omitted and counted. */
export function encodeHostRecord(hostRecord: HostRecord, isMidhashId: boolean) {
  const { version, size, midhash, fingerprint, sha256, verified } = hostRecord;
  const tombstone: Omit<HostRecordValue, 'files'> = { version, midhash: isMidhashId ? undefined : midhash };
  const header: typeof tombstone = hasFiles(hostRecord)
    ? { ...tombstone, size, fingerprint, sha256, verified }
    : tombstone;
  const files: string[] = [];
  const moreFiles: string[] = [];
  let remainingBytes = MAX_VALUE_BYTES - MAX_PATH_BYTES;
  for (const file of hostRecord.files.filter(({ path }) => isValidPath(path))) {
    const text = JSON.stringify(encodeHostFile(file));
    remainingBytes -= Buffer.byteLength(text) + 1;
    if (remainingBytes >= 0) (hasOriginalFileType(file.path) ? files : moreFiles).push(text);
  }
  const moreFilesField = moreFiles.length > 0 ? `,"moreFiles":[${moreFiles}]` : '';
  const text = `${JSON.stringify(header).slice(0, -1)},"files":[${files}]${moreFilesField}}`;
  return { text, omittedCount: hostRecord.files.length - files.length - moreFiles.length };
}

type ContentHashes = Pick<HostRecord, 'fingerprint' | 'sha256'>;

/** Compares two contents that have the same midhash. `sha256` counts only if both have one. */
export const isSameContent = (left: ContentHashes, right: ContentHashes) =>
  left.fingerprint === right.fingerprint && !(left.sha256 && right.sha256 && left.sha256 !== right.sha256);

export const hasFiles = (hostRecord: HostRecord) => hostRecord.files.length > 0;
