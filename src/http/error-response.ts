import type { FastifyReply, FastifyRequest } from 'fastify';
import { ZodError } from 'zod';
import { type ErrorCode, getErrorMessage, getSystemErrorCode, MidfsError } from '../util/errors.js';
import { logMessage } from '../util/log.js';

interface ErrorResponse {
  status: number;
  /** In the table, this replaces the error's own message, which may name a path in a source. */
  message?: string;
  headers?: Record<string, string>;
}

const INTERNAL_ERROR: ErrorResponse = { status: 500, message: 'internal error; see the midfs log' };
const RETRY_LATER = { status: 503, headers: { 'retry-after': '10' } };

const RESPONSE_BY_CODE: Record<ErrorCode, ErrorResponse> = {
  'bad-request': { status: 400 },
  unauthorized: { status: 401 },
  forbidden: { status: 403 },
  denied: { status: 403, message: 'midfs is not permitted to read this file' },
  'not-found': { status: 404 },
  'method-not-allowed': { status: 405 },
  gone: { status: 410 },
  'precondition-failed': { status: 412 },
  'range-not-satisfiable': { status: 416 },
  unprocessable: { status: 422 },
  unavailable: { status: 503 },
  unreachable: { ...RETRY_LATER, message: 'the source of this file is offline or not responding' },
  changed: { ...RETRY_LATER, message: 'this file has changed in its source and is being rescanned' },
  internal: INTERNAL_ERROR,
  user: INTERNAL_ERROR,
  usage: INTERNAL_ERROR,
  timeout: INTERNAL_ERROR,
  cancelled: INTERNAL_ERROR,
  disconnected: INTERNAL_ERROR,
  'version-mismatch': INTERNAL_ERROR,
};

const MAX_REPORTED_ISSUES = 5;

/** Returns `value`, or throws code `not-found` if it is undefined. */
export function requireFound<Value>(value: Value | undefined, description = 'such file or directory'): Value {
  if (value === undefined) throw new MidfsError('not-found', `the library has no ${description}`);
  return value;
}

function getErrorResponse(error: unknown): ErrorResponse {
  if (error instanceof MidfsError)
    return { message: error.message, headers: error.headers, ...RESPONSE_BY_CODE[error.code] };
  if (error instanceof ZodError) {
    const issues = error.issues.map(({ path, message }) => [...path.map(String), message].join(': '));
    return { status: 400, message: issues.slice(0, MAX_REPORTED_ISSUES).join('; ') };
  }
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  if (status >= 500) return INTERNAL_ERROR;
  // These two messages of Fastify's quote the URL, which may contain a token.
  const isUrlInMessage = /^FST_ERR_(BAD_URL|MAX_PARAM_LENGTH)$/.test(getSystemErrorCode(error) ?? '');
  return { status, message: isUrlInMessage ? 'the URL is malformed or too long' : getErrorMessage(error) };
}

/** Sends every error response, with the body `{ "error": "..." }`. */
export function sendError(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const { status, message, headers = {} } = getErrorResponse(error);
  // The route's pattern replaces the URL, so that no token is logged.
  if (status === INTERNAL_ERROR.status)
    logMessage(`${request.method} ${request.routeOptions.url} failed: ${getErrorMessage(error)}`);
  void reply.code(status).headers(headers).type('application/json').send({ error: message });
}
