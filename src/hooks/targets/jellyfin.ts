import type { TokenHookConfig } from '../../contracts/hook-config-schema.js';
import type { ChangeBatch } from '../change-batch.js';
import { readHookToken, sendJsonRequest, toServerPath } from './http-client.js';

/**
 * Jellyfin maps each directory to a library itself, and ignores directories outside its libraries.
 * `/Library/Refresh` is never used, because it cancels the running scan.
 */
export async function notifyJellyfin(
  hook: TokenHookConfig,
  root: string,
  { directories }: ChangeBatch,
  signal: AbortSignal,
) {
  const headers = { authorization: `MediaBrowser Token="${await readHookToken(hook)}"` };
  const server = { url: hook.url, headers, signal };
  const updates = directories.map((directory) => ({
    Path: toServerPath(root, directory),
    UpdateType: 'Modified',
  }));
  await sendJsonRequest(server, 'POST', '/Library/Media/Updated', { Updates: updates });
}
