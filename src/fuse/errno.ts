import { constants } from 'node:os';
import { type ErrorCode, getErrorCode, getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';

const { EACCES, EIO, ESTALE } = constants.errno;

const ERRNO_BY_CODE: Record<ErrorCode, number> = {
  changed: ESTALE,
  denied: EACCES,
  unreachable: EIO,
  internal: EIO,
  user: EIO,
  usage: EIO,
  timeout: EIO,
  cancelled: EIO,
  disconnected: EIO,
  'version-mismatch': EIO,
  'bad-request': EIO,
  unauthorized: EIO,
  forbidden: EIO,
  'not-found': EIO,
  'method-not-allowed': EIO,
  gone: EIO,
  'precondition-failed': EIO,
  'range-not-satisfiable': EIO,
  unprocessable: EIO,
  unavailable: EIO,
};

let lastLoggedMessage = '';

/** Logs `error`, unless it repeats the previous message, and returns its errno. */
export function logAndGetErrno(error: unknown): number {
  const message = `FUSE request failed: ${getErrorMessage(error)}`;
  if (message !== lastLoggedMessage) logMessage(message);
  lastLoggedMessage = message;
  return ERRNO_BY_CODE[getErrorCode(error)];
}
