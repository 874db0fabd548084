// Requests that reach a daemon's indexer both from its HTTP thread and from other processes.

import type { CommandRequest } from '../ipc/control-socket.js';
import type { CallContext } from '../ipc/rpc-channel.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { executeCommand } from './commands/index.js';
import type { Indexer } from './indexer.js';

const READ_ONLY_COMMANDS = ['status', 'export', 'listWrittenFiles'];
/** The caller of a `write` holds directory locks that the invalidations need, so waiting would deadlock. */
const IMMEDIATE_COMMANDS = ['status', 'write'];

/** Resolves once the mount reflects the command's changes. */
export async function executeDaemonCommand(
  indexer: Indexer,
  request: CommandRequest,
  context: CallContext,
): Promise<unknown> {
  if (!READ_ONLY_COMMANDS.includes(request.command)) {
    await indexer.daemon?.tryResumeIndexing();
    if (indexer.writeFailure) throw indexer.writeFailure;
  }
  const result = await executeCommand(indexer, request, context);
  if (!IMMEDIATE_COMMANDS.includes(request.command)) await indexer.daemon?.waitUntilChangesVisible();
  return result;
}

/** A negative `copyId` is the negated id of an attachment. */
export function recheckCopy(indexer: Indexer, copyId: number, needsHash = false): void {
  const { catalog, scanner } = indexer;
  if (copyId < 0) recheckAttachment(indexer, -copyId).catch((error) => logMessage(getErrorMessage(error)));
  const copy = catalog.copies.findById(copyId);
  if (!copy) return;
  if (needsHash && !indexer.writeFailure) indexer.library.requestHashing(copy);
  scanner.recheckCopy(copy);
  void indexer.sidecarCache.recheckCopy(copyId);
}

/** Detaches a generated file whose blob is damaged, so that it is generated again. */
async function recheckAttachment(indexer: Indexer, id: number): Promise<void> {
  const attachment = indexer.catalog.attachments.findById(id);
  if (!attachment?.blob) return;
  const store = indexer.blobs[attachment.origin];
  if (await store.readBlob(attachment.blob)) return;
  if (attachment.origin === 'user')
    logMessage(`${store.getPath(attachment.blob.sha256)} is missing or damaged; restore it from a backup`);
  else if (!indexer.writeFailure && indexer.catalog.attachments.findById(id)) {
    indexer.library.updateAttachments([{ ...attachment, blob: null }]);
    indexer.library.metadata.regenerateSidecars(attachment.ownerItemId);
  }
}
