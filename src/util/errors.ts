/** The CLI, FUSE and HTTP frontends each map every code to a status of their own. */
export type ErrorCode =
  /** Any error that is not a `MidfsError`: a bug, or an untranslated system error. */
  | 'internal'
  // The exported subclasses.
  | 'user'
  | 'usage'
  | 'changed'
  // A file or source is missing or has an I/O error; read permission is denied.
  | 'unreachable'
  | 'denied'
  // Calls to another thread or process.
  | 'timeout'
  | 'cancelled'
  | 'disconnected'
  | 'version-mismatch'
  // Rejected requests.
  | 'bad-request'
  | 'unauthorized'
  | 'forbidden'
  | 'not-found'
  | 'method-not-allowed'
  | 'gone'
  | 'precondition-failed'
  | 'range-not-satisfiable'
  | 'unprocessable'
  | 'unavailable';

interface MidfsErrorOptions extends ErrorOptions {
  /** What the user can do about the error. */
  remedy?: string;
  /** Headers that an HTTP response for this error must carry. */
  headers?: Record<string, string>;
}

/** An expected error. `message` is one line: `summary`, then `remedy` if there is one. */
export class MidfsError extends Error {
  override name = 'MidfsError';
  readonly code: ErrorCode;
  readonly summary: string;
  readonly remedy?: string;
  readonly headers?: Record<string, string>;

  constructor(code: ErrorCode, summary = '', options: MidfsErrorOptions = {}) {
    super(options.remedy ? `${summary}; ${options.remedy}` : summary, options);
    this.code = code;
    this.summary = summary;
    this.remedy = options.remedy;
    this.headers = options.headers;
  }
}

/** An error that the user can fix. `cause.code` holds the system error code, if there is one. */
export class UserError extends MidfsError {
  override name = 'UserError';

  constructor(message?: string, options?: MidfsErrorOptions) {
    super('user', message, options);
  }
}

/** An invalid command line or setting, regardless of system state. */
export class UsageError extends UserError {
  override name = 'UsageError';
  override readonly code = 'usage';
}

/** A file changed while it was being read, or no longer matches the catalog. */
export class ChangedError extends UserError {
  override name = 'ChangedError';
  override readonly code = 'changed';
}

export function getErrorCode(error: unknown): ErrorCode {
  return error instanceof MidfsError ? error.code : 'internal';
}

/** Returns the `code` of a system or library error, such as `ENOENT`, and undefined for a `MidfsError`. */
export function getSystemErrorCode(error: unknown): string | undefined {
  const hasCode = error instanceof Error && !(error instanceof MidfsError) && 'code' in error;
  return hasCode && error.code !== undefined ? String(error.code) : undefined;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
