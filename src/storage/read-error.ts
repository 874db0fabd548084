import { type CopyLocation, getAbsolutePath } from '../model/copy.js';
import { decodePath } from '../util/byte-path.js';
import {
  type ErrorCode,
  getErrorCode,
  getErrorMessage,
  getSystemErrorCode,
  MidfsError,
} from '../util/errors.js';

function classifyReadError(error: unknown): ErrorCode {
  const systemCode = getSystemErrorCode(error);
  // ELOOP and ENOTDIR mean that a symbolic link has replaced the file or one of its parent directories.
  if (getErrorCode(error) === 'changed' || systemCode === 'ELOOP' || systemCode === 'ENOTDIR')
    return 'changed';
  return systemCode === 'EACCES' || systemCode === 'EPERM' ? 'denied' : 'unreachable';
}

/** Wraps the failure to open or read `copy` in an error with code `changed`, `denied` or `unreachable`. */
export function wrapReadError(cause: unknown, copy: CopyLocation): MidfsError {
  const path = decodePath(getAbsolutePath(copy));
  return new MidfsError(classifyReadError(cause), `${path}: ${getErrorMessage(cause)}`, { cause });
}
