import { hash } from 'node:crypto';
import { type Installation, TOKEN } from './installation.ts';

interface HttpRequest {
  path: string;
  method?: string;
  /** `authorization` defaults to the full token. */
  headers?: Record<string, string>;
  body?: string;
  json?: object;
  /** A file of the web page, whose body and ETag change with each build. */
  isAsset?: boolean;
}

const TRANSPORT_HEADERS = ['date', 'connection', 'keep-alive', 'transfer-encoding'];

/** Sends `requests` in order, and returns each with its response. A string is the path of a GET request. */
export async function recordExchanges(installation: Installation, requests: (string | HttpRequest)[]) {
  const exchanges = [];
  for (const request of requests)
    exchanges.push(
      await recordExchange(installation, typeof request === 'string' ? { path: request } : request),
    );
  return exchanges;
}

async function recordExchange({ url }: Installation, { isAsset, ...request }: HttpRequest) {
  const response = await fetch(url + request.path, {
    method: request.method,
    headers: {
      authorization: `Bearer ${TOKEN}`,
      ...(request.json && { 'content-type': 'application/json' }),
      ...request.headers,
    },
    body: request.body ?? JSON.stringify(request.json),
    signal: AbortSignal.timeout(50_000),
  });
  const headers = Object.fromEntries(response.headers);
  for (const name of TRANSPORT_HEADERS) delete headers[name];
  // A session cookie holds its expiry time and a signature of it.
  if (headers['set-cookie'])
    headers['set-cookie'] = headers['set-cookie'].replace(/-\d{13}\.[^;]+/, '-<expiry>');
  // RFC 6266 gives a token and a quoted string the same meaning.
  if (headers['content-disposition'])
    headers['content-disposition'] = headers['content-disposition'].replace(
      /filename=([\w.-]+)/,
      'filename="$1"',
    );
  if (isAsset) headers.etag &&= '<etag>';

  const bytes = Buffer.from(await response.arrayBuffer());
  const contentType = headers['content-type'] ?? '';
  const isJson = contentType.includes('json');
  const isText = /^text\/|xml|mpegurl/.test(contentType);
  // These bodies can hold free text, paths and ports, whose lengths vary.
  if (isJson || isText) delete headers['content-length'];
  const decodeBody = () => {
    if (isAsset || bytes.length === 0) return undefined;
    if (isJson) return JSON.parse(bytes.toString());
    return isText ? bytes.toString().split('\n') : { sha256: hash('sha256', bytes) };
  };
  return { request, status: response.status, headers, body: decodeBody() };
}
