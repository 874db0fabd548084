import type { DiagnosticResult } from '../../contracts/command-output.js';
import type { Status } from '../../contracts/status.js';
import { sendCommand } from '../../ipc/control-socket.js';
import { createFault, createOkResult, describeError } from './diagnostic-result.js';
import { CHECK_TIMEOUT_SECONDS, withCheckTimeout } from './timeout.js';

/** `status` is set only if a daemon is running and responds. */
export async function checkDaemon(
  stateDirectory: string,
): Promise<{ result?: DiagnosticResult; status?: Status }> {
  try {
    const response = await withCheckTimeout(sendCommand(stateDirectory, { command: 'status', input: {} }));
    if (response === 'timeout') {
      const detail = `timed out after ${CHECK_TIMEOUT_SECONDS} s`;
      return { result: createFault('daemon', detail, 'check its log, and restart it') };
    }
    const status = response?.result as Status | undefined;
    if (!status?.running) return { result: createOkResult('daemon', 'not running') };
    const detail = `running as process ${status.pids.keeper}`;
    if (!status.problem) return { result: createOkResult('daemon', detail), status };
    const remedy = 'it serves the saved tree, and resumes indexing once it can write';
    return { result: createFault('daemon', `${detail}, but ${status.problem}`, remedy), status };
  } catch (error) {
    return { result: createFault('daemon', ...describeError(error)) };
  }
}
