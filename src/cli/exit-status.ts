import type { ErrorCode } from '../util/errors.js';

const [FAILURE, INVALID_USAGE] = [1, 2];

export const EXIT_STATUS_BY_CODE: Record<ErrorCode, number> = {
  usage: INVALID_USAGE,
  internal: FAILURE,
  user: FAILURE,
  changed: FAILURE,
  unreachable: FAILURE,
  denied: FAILURE,
  timeout: FAILURE,
  cancelled: FAILURE,
  disconnected: FAILURE,
  'version-mismatch': FAILURE,
  'bad-request': FAILURE,
  unauthorized: FAILURE,
  forbidden: FAILURE,
  'not-found': FAILURE,
  'method-not-allowed': FAILURE,
  gone: FAILURE,
  'precondition-failed': FAILURE,
  'range-not-satisfiable': FAILURE,
  unprocessable: FAILURE,
  unavailable: FAILURE,
};
