import { getSystemErrorMap } from 'node:util';
import { ChangedError, UserError } from './errors.js';

/** Quotes a path that has control characters, so that it stays on one line. */
function formatPath(path: string | Buffer): string {
  const text = path.toString();
  return /\p{Cc}/u.test(text) ? JSON.stringify(text) : text;
}

/** Returns the description without Node's system call and path, or undefined for an internal error. */
export function getFileErrorReason(error: unknown): string | undefined {
  if (error instanceof UserError) return error.message;
  const errno = error instanceof Error && 'errno' in error ? Number(error.errno) : Number.NaN;
  return getSystemErrorMap().get(errno)?.[1];
}

/** Wraps a user or system error in a `UserError` that names `path`. A `ChangedError` keeps its class. */
export function wrapFileError(path: string | Buffer, error: unknown): unknown {
  const reason = getFileErrorReason(error);
  if (reason === undefined) return error;
  const ErrorClass = error instanceof ChangedError ? ChangedError : UserError;
  return new ErrorClass(`${formatPath(path)}: ${reason}`, { cause: error });
}
