import { readFileSync } from 'node:fs';
import { type IncomingHttpHeaders, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { deriveReadToken } from '../../src/config/token.js';
import {
  type BackgroundProcess,
  createEnvironment,
  type FileSet,
  listOpenFiles,
  TestEnvironment,
} from '../support/index.ts';

export const TOKEN = 'the-full-token-of-a-test';
export const READ_TOKEN = deriveReadToken(TOKEN);
export const LOOPBACK = '127.0.0.1:0';
export const ANONYMOUS = { authorization: undefined };

export interface RequestOptions {
  method?: string;
  /** The full token is sent unless `authorization` is present. */
  headers?: Record<string, string | undefined>;
  /** An object is sent as JSON. */
  body?: string | object;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  text: string;
}

/** A client of a running daemon. Unlike `fetch`, it sends paths without normalizing them. */
export class HttpTestClient {
  constructor(
    readonly env: TestEnvironment,
    readonly daemon: BackgroundProcess,
    readonly url: string,
    private readonly serverPid: number,
  ) {}

  request(path: string, { method = 'GET', headers, body }: RequestOptions = {}): Promise<HttpResponse> {
    const isJson = typeof body === 'object';
    const headerEntries = Object.entries({
      authorization: `Bearer ${TOKEN}`,
      'content-type': isJson ? 'application/json' : undefined,
      ...headers,
    }).filter(([, value]) => value !== undefined);
    const options = { path, method, headers: Object.fromEntries(headerEntries), agent: false };
    return new Promise((resolve, reject) =>
      request(this.url, options, (response) =>
        buffer(response).then(
          (bytes) =>
            resolve({
              status: response.statusCode ?? 0,
              headers: response.headers,
              bytes,
              text: String(bytes),
            }),
          reject,
        ),
      )
        .on('error', reject)
        .end(isJson ? JSON.stringify(body) : body),
    );
  }

  async requestStatus(path: string, options?: RequestOptions): Promise<number> {
    return (await this.request(path, options)).status;
  }

  /** Throws unless the status is 200. */
  async requestJson(path: string, options?: RequestOptions) {
    const { status, text } = await this.request(path, options);
    if (status !== 200) throw new Error(`${path} returned status ${status}: ${text}`);
    return JSON.parse(text);
  }

  getItem(path: string) {
    return this.requestJson(`/api/item?path=${encodeURIComponent(path)}`);
  }

  /** Returns the source files that the server process has open. */
  listOpenFiles(): string[] {
    return listOpenFiles(this.serverPid, this.env.sourceDirectory);
  }

  /** Returns the number of bytes that the server process has read from all files. */
  countBytesRead(): number {
    return Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${this.serverPid}/io`, 'utf8'))?.[1]);
  }
}

/** Returns a client of `daemon` once its sources are scanned. */
export async function connectClient(env: TestEnvironment, daemon: BackgroundProcess) {
  const [{ http, pids }] = await Promise.all([env.getStatus(), env.runCli('scan')]);
  return new HttpTestClient(env, daemon, http, pids.librarian);
}

/** Starts `midfs serve` on loopback, and returns its client once the source is scanned. */
export async function startServer(source: TestEnvironment | FileSet, ...flags: string[]) {
  const env = source instanceof TestEnvironment ? source : createEnvironment(source);
  env.variables.MIDFS_TOKEN = TOKEN;
  return connectClient(
    env,
    await env.startDaemon('serve', '--http', LOOPBACK, ...flags, env.sourceDirectory),
  );
}

export const formatSrt = (text: string) => `1\n00:00:00,000 --> 00:00:09,500\n${text}\n`;
