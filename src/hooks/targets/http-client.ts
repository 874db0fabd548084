import { HOOK_TOKEN_PATTERN, type TokenHookConfig } from '../../contracts/hook-config-schema.js';
import { getErrorMessage, getSystemErrorCode } from '../../util/errors.js';
import { readTextFile } from '../../util/text-file.js';

// The HTTP client for Jellyfin, Plex and Kodi. Secrets are sent only in headers, and errors never quote a
// response body, which could echo them.

const MAX_TOKEN_FILE_BYTES = 2 ** 20;
const MAX_RESPONSE_BYTES = 16 * 2 ** 20;

export interface MediaServerConnection {
  url: string;
  headers: Record<string, string>;
  signal: AbortSignal;
}

/** Reads `token-file` on every call, so that a rotated token takes effect without a reload. */
export async function readHookToken(hook: TokenHookConfig): Promise<string> {
  const { token, 'token-file': tokenFile = '' } = hook;
  const text = token ?? (await readTextFile(tokenFile, MAX_TOKEN_FILE_BYTES)).trim();
  if (!HOOK_TOKEN_PATTERN.test(text))
    throw new Error(`token-file ${tokenFile} must contain the token and nothing else`);
  return text;
}

/** Joins a library `path` to the media server's `root`, which may be a URL or a Windows path. */
export function toServerPath(root: string, path: string): string {
  const separator = /^(\w:|\\)\\/.test(root) ? '\\' : '/';
  return `${root.replace(/[/\\]+$/, '')}${separator}${path.replaceAll('/', separator)}`;
}

const containsPath = (directory: string, path: string) =>
  toServerPath(path, '').startsWith(toServerPath(directory, ''));

/** Returns the deeper of the two directories if one contains the other, and otherwise an empty array. */
export function intersectDirectories(location: string, changedDirectory: string): string[] {
  if (containsPath(changedDirectory, location)) return [location];
  return containsPath(location, changedDirectory) ? [changedDirectory] : [];
}

function getStatusRemedy(status: number): string {
  if (status >= 500) return 'see its log';
  if (status === 401 || status === 403) return 'check the token or password';
  if (status >= 400) return 'check the url setting';
  return 'redirects are not followed, so set url to the redirect target';
}

async function readResponseText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of body ?? []) {
    byteCount += chunk.length;
    if (byteCount > MAX_RESPONSE_BYTES)
      throw new Error(`the response exceeds ${MAX_RESPONSE_BYTES} bytes; check the hook's url`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Sends `body`, if given, as JSON. Returns the parsed response body, or undefined if it is not JSON. */
export async function sendJsonRequest(
  { url, headers, signal }: MediaServerConnection,
  method: 'GET' | 'POST',
  path: string,
  body?: object,
): Promise<unknown> {
  const response = await fetch(`${url.replace(/\/+$/, '')}${path}`, {
    method,
    headers: { ...headers, accept: 'application/json', ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
    redirect: 'manual',
    signal,
  }).catch((error) => {
    const reason = getSystemErrorCode(error.cause) ?? getErrorMessage(error.cause ?? error.name);
    throw new Error(`cannot connect to the server (${reason})`);
  });
  const text = await readResponseText(response);
  if (!response.ok)
    throw new Error(`the server returned HTTP ${response.status}; ${getStatusRemedy(response.status)}`);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
