import type { DiagnosticResult } from '../../contracts/command-output.js';
import { getErrorMessage, MidfsError } from '../../util/errors.js';

const createResultFactory =
  (status: DiagnosticResult['status'], defaultFix: string | null = 'see docs/troubleshooting.md') =>
  (check: string, detail: string, fix = defaultFix): DiagnosticResult => ({ check, status, detail, fix });

/** Returns the `detail` and `fix` arguments of `createWarning` and `createFault` for `error`. */
export function describeError(error: unknown, defaultFix?: string): [detail: string, fix?: string] {
  return error instanceof MidfsError
    ? [error.summary, error.remedy ?? defaultFix]
    : [getErrorMessage(error), defaultFix];
}

export const createOkResult = createResultFactory('ok', null);
export const createWarning = createResultFactory('warning');
export const createFault = createResultFactory('fault');
