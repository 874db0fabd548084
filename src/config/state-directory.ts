import { homedir } from 'node:os';
import { join } from 'node:path';
import type { BlobArea } from '../model/blob.js';
import { getSystemErrorCode, UserError } from '../util/errors.js';

export const getDefaultStateDirectory = () =>
  join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'midfs');

export const getCatalogPath = (stateDirectory: string) => join(stateDirectory, 'catalog.db');
export const getJournalPath = (stateDirectory: string) => join(stateDirectory, 'corrections.jsonl');
export const getBlobDirectory = (stateDirectory: string, area: BlobArea) =>
  join(stateDirectory, 'blobs', area);
export const getLockPath = (stateDirectory: string) => join(stateDirectory, 'lock');

export function createStateDirectoryError(stateDirectory: string, cause: unknown): UserError {
  return new UserError(`cannot use the state directory ${stateDirectory} (${getSystemErrorCode(cause)})`, {
    remedy: 'pass a writable directory with --state',
    cause,
  });
}
