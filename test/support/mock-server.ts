import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface RecordedRequest {
  /** The request line without the protocol: `POST /path?query`. */
  line: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export type RequestHandler = (request: RecordedRequest, response: ServerResponse) => void;

export const sendNoContent: RequestHandler = (_, response) => response.writeHead(204).end();

/** Starts an HTTP server on loopback that records its requests until the test ends. `handler` is replaceable. */
export async function startMockServer(handler = sendNoContent) {
  const mock = { url: '', requests: [] as RecordedRequest[], handler };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const recordedRequest = { line: `${method} ${url}`, headers, body: await text(request) };
    mock.requests.push(recordedRequest);
    mock.handler(recordedRequest, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  mock.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return mock;
}
