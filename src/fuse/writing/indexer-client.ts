import { setTimeout as sleep } from 'node:timers/promises';
import { sendCommand } from '../../ipc/control-socket.js';
import type { WriteOperation, WriteResult } from '../../model/mount-write.js';
import { getErrorCode, MidfsError } from '../../util/errors.js';

/** Long enough for the indexer to restart. A directory stays locked while an operation in it waits. */
const TIMEOUT_MS = 30_000;
const RETRY_DELAY_MS = 50;

async function sendUntilAccepted(
  stateDirectory: string,
  operation: WriteOperation,
  isResent: boolean,
  maySend: () => boolean,
  signal: AbortSignal,
): Promise<WriteResult> {
  for (let isRetry = isResent; ; await sleep(RETRY_DELAY_MS, undefined, { signal })) {
    if (!maySend()) continue;
    try {
      const response = await sendCommand(stateDirectory, { command: 'write', input: { operation, isRetry } });
      if (response) return response.result as WriteResult;
    } catch (error) {
      if (getErrorCode(error) !== 'disconnected') throw error;
      isRetry = true;
    }
  }
}

/** Sends `operation` to the indexer, again if that restarts. `isResent`: a previous FUSE server received it. */
export async function sendOperation(
  stateDirectory: string,
  operation: WriteOperation,
  isResent: boolean,
  maySend: () => boolean,
): Promise<WriteResult> {
  const controller = new AbortController();
  const { signal } = controller;
  const timeout = sleep(TIMEOUT_MS, undefined, { signal }).then(() => {
    throw new MidfsError('timeout', `the indexer did not complete "${operation.type}" in ${TIMEOUT_MS} ms`);
  });
  try {
    return await Promise.race([
      sendUntilAccepted(stateDirectory, operation, isResent, maySend, signal),
      timeout,
    ]);
  } finally {
    controller.abort();
  }
}
