import type { IncomingMessage } from 'node:http';
import { ChangedError } from '../util/errors.js';

/** A content that a peer serves over HTTP. */
export interface PeerFile {
  url: string;
  size: number;
  /** Always the read-only token, because `url` comes from etcd and is untrusted. */
  token: string;
  /** The ETag that every response must have. If unset, the first response sets it. */
  etag?: string;
}

export interface RangeRequest {
  start: number;
  /** Exclusive. */
  end: number;
  /** The idle timeout, both before and during the response. */
  timeoutSeconds: number;
  signal: AbortSignal;
  onBytes(bytes: Buffer): void;
}

const createSystemError = (code: string, message: string) => Object.assign(new Error(message), { code });

function validateResponse({ statusCode, headers }: IncomingMessage, file: PeerFile, range: RangeRequest) {
  if (statusCode === 401 || statusCode === 403)
    return createSystemError(
      'EACCES',
      `the peer rejected the token (HTTP ${statusCode}); set the same MIDFS_TOKEN on every host`,
    );
  if (statusCode === 412) return new ChangedError(`no longer matches ETag ${file.etag}`);
  // Redirects are not followed.
  if (statusCode !== 206)
    return createSystemError('EIO', `the peer responded with HTTP ${statusCode}, expected 206`);
  if (headers['content-range'] !== `bytes ${range.start}-${range.end - 1}/${file.size}`)
    return new ChangedError(`no longer has the expected size of ${file.size} bytes`);
  if (!headers.etag || headers['content-length'] !== String(range.end - range.start))
    return createSystemError('EIO', 'the response from the peer has no ETag or a wrong Content-Length');
  return undefined;
}

/** Resolves after the whole range has been passed to `onBytes`. */
export async function requestRange(file: PeerFile, range: RangeRequest): Promise<void> {
  const { get } = await (file.url.startsWith('https:') ? import('node:https') : import('node:http'));
  const headers = {
    authorization: `Bearer ${file.token}`,
    range: `bytes=${range.start}-${range.end - 1}`,
    // Prevents a forwarding loop between two hosts that each list the other's copy.
    'midfs-local-only': '1',
    ...(file.etag && { 'if-match': file.etag }),
  };
  return new Promise((resolve, reject) => {
    const request = get(file.url, { headers, signal: range.signal, timeout: range.timeoutSeconds * 1000 });
    let canRetry = true;
    const abortRequest = (error: Error) => {
      canRetry = false;
      reject(error);
      request.destroy();
    };
    request.on('timeout', () =>
      abortRequest(createSystemError('ETIMEDOUT', `the peer sent no data for ${range.timeoutSeconds} s`)),
    );
    request.on('error', (error: NodeJS.ErrnoException) => {
      // The peer closed a keep-alive connection just as it was reused.
      if (canRetry && request.reusedSocket && error.code === 'ECONNRESET') resolve(requestRange(file, range));
      else reject(error);
    });
    request.on('response', (response) => {
      canRetry = false;
      response.on('error', reject);
      const responseError = validateResponse(response, file, range);
      if (responseError) return abortRequest(responseError);
      file.etag ??= response.headers.etag;
      response.on('data', range.onBytes).on('end', resolve);
    });
  });
}
