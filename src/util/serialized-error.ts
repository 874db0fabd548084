import { getSystemErrorMap } from 'node:util';
import {
  ChangedError,
  type ErrorCode,
  getErrorMessage,
  getSystemErrorCode,
  MidfsError,
  UsageError,
  UserError,
} from './errors.js';

/** An error as JSON-safe data: for another thread or process, or for one item in a batch of results. */
export interface SerializedError {
  errorCode: ErrorCode;
  summary: string;
  remedy?: string;
  /** The system error code of the error itself or, for a `MidfsError`, of its cause. */
  systemCode?: string;
  errno?: number;
  /** Present only for a bug. */
  stack?: string;
}

const SUBCLASS_BY_CODE: Partial<Record<ErrorCode, typeof UserError>> = {
  user: UserError,
  usage: UsageError,
  changed: ChangedError,
};

export function serializeError(error: unknown): SerializedError {
  if (error instanceof MidfsError) {
    const { code, summary, remedy, cause } = error;
    return { errorCode: code, summary, remedy, systemCode: getSystemErrorCode(cause) };
  }
  const systemCode = getSystemErrorCode(error);
  const { errno, stack }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  const details = errno === undefined ? { stack } : { errno };
  return { errorCode: 'internal', summary: getErrorMessage(error), systemCode, ...details };
}

/** Restores the class, message and system error code of the error that was serialized. */
export function deserializeError(error: SerializedError): Error {
  const { errorCode, summary, remedy, systemCode, ...details } = error;
  const createSystemError = (message: string) =>
    Object.assign(new Error(message), systemCode && { code: systemCode });
  if (errorCode === 'internal') return Object.assign(createSystemError(summary), details);
  const options = { remedy, ...(systemCode && { cause: createSystemError(systemCode) }) };
  const Subclass = SUBCLASS_BY_CODE[errorCode];
  return Subclass ? new Subclass(summary, options) : new MidfsError(errorCode, summary, options);
}

export function isSerializedError(value: object): value is SerializedError {
  return 'errorCode' in value;
}

/** Returns the error's message, without the system call and path that Node adds to a system error. */
export function getErrorReason({ errno, summary, remedy }: SerializedError): string {
  return (errno && getSystemErrorMap().get(errno)?.[1]) || (remedy ? `${summary}; ${remedy}` : summary);
}

/** Returns true if nothing is at the path, or only a symbolic link that must not be followed. */
export function isMissingFileError({ systemCode }: SerializedError): boolean {
  return systemCode === 'ENOENT' || systemCode === 'ENOTDIR' || systemCode === 'ELOOP';
}

export function isPermissionError({ systemCode }: SerializedError): boolean {
  return systemCode === 'EACCES' || systemCode === 'EPERM';
}

export function isTimeoutError({ errorCode, systemCode }: SerializedError): boolean {
  return errorCode === 'timeout' || systemCode === 'ETIMEDOUT';
}
