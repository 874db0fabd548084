import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { KodiHookConfig } from '../../contracts/hook-config-schema.js';
import type { TimeoutSuspender } from '../hook-dispatcher.js';
import { type MediaServerConnection, sendJsonRequest } from './http-client.js';

const IDLE_POLL_INTERVAL_MS = 500;
const IS_SCANNING_KEY = 'Library.IsScanning';
const MULTIPATH_SCHEME = 'multipath://';

/** Keeps each response far below the HTTP client's size limit. */
const RECORD_PAGE_SIZE = 5000;

export type VideoRecordType = 'Movie' | 'Episode' | 'TVShow' | 'MusicVideo';

interface VideoRecord {
  id: unknown;
  file: string;
  /** Present for a show. */
  episodeCount?: number;
}

const recordListSchema = z
  .array(z.looseObject({ file: z.string(), episode: z.number().optional() }))
  .nullish();
const errorResponseSchema = z.object({ error: z.object({ code: z.number() }) });
const scanStateSchema = z.object({ [IS_SCANNING_KEY]: z.boolean() });
const sourceListSchema = z.object({ sources: z.array(z.object({ file: z.string() })).nullish() });

/** A source with several paths lists each as one percent-encoded segment. */
const splitMultipath = (path: string) =>
  path.startsWith(MULTIPATH_SCHEME)
    ? path.slice(MULTIPATH_SCHEME.length).split('/').filter(Boolean).map(decodeURIComponent)
    : path;

/** Kodi's JSON-RPC interface, for one delivery attempt. */
export class KodiClient {
  private readonly server: MediaServerConnection;

  constructor(
    { url, user, password }: KodiHookConfig,
    signal: AbortSignal,
    private readonly suspendTimeout: TimeoutSuspender,
  ) {
    this.server = { url, headers: {}, signal };
    if (password !== undefined)
      this.server.headers.authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
  }

  /** Returns the paths of the sources, without credentials. Kodi omits the sources that have a lock code. */
  async listSourcePaths(media: 'video' | 'music'): Promise<string[]> {
    const { sources } = await this.callMethod('Files.GetSources', { media }, sourceListSchema);
    return (sources ?? []).flatMap(({ file }) => splitMultipath(file));
  }

  async listRecords(type: VideoRecordType): Promise<VideoRecord[]> {
    const name = type.toLowerCase();
    const pageSchema = z.object({ [`${name}s`]: recordListSchema });
    const properties = type === 'TVShow' ? ['file', 'episode'] : ['file'];
    const records: VideoRecord[] = [];
    for (let start = 0; records.length === start; start += RECORD_PAGE_SIZE) {
      const params = { properties, limits: { start, end: start + RECORD_PAGE_SIZE } };
      const page = await this.callMethod(`VideoLibrary.Get${type}s`, params, pageSchema);
      for (const record of page[`${name}s`] ?? [])
        records.push({ id: record[`${name}id`], file: record.file, episodeCount: record.episode });
    }
    return records;
  }

  async removeRecord(type: VideoRecordType, id: unknown): Promise<void> {
    await this.callMethod(`VideoLibrary.Remove${type}`, { [`${type.toLowerCase()}id`]: id }, z.string());
  }

  /** During a scan or clean, Kodi treats a Scan request as a cancellation and ignores a Clean request. */
  callWhenIdle(method: string, params: object): Promise<void> {
    return this.runWhenIdle(() => this.callMethod(method, { ...params, showdialogs: false }, z.string()));
  }

  async runWhenIdle(action: () => Promise<unknown>): Promise<void> {
    const { url, signal } = this.server;
    const runIfIdle = async () => {
      const params = { booleans: [IS_SCANNING_KEY] };
      const state = await this.callMethod('XBMC.GetInfoBooleans', params, scanStateSchema);
      if (!state[IS_SCANNING_KEY]) await action();
      return !state[IS_SCANNING_KEY];
    };
    // Hooks are triggered together, so without the lock two hooks for one Kodi would both find it idle.
    while (!(await navigator.locks.request(new URL(url).origin, { signal }, runIfIdle)))
      await this.suspendTimeout(() => sleep(IDLE_POLL_INTERVAL_MS, undefined, { signal }));
  }

  private async callMethod<Result>(
    method: string,
    params: object,
    result: z.ZodType<Result>,
  ): Promise<Result> {
    const request = { jsonrpc: '2.0', id: 1, method, params };
    const response = await sendJsonRequest(this.server, 'POST', '/jsonrpc', request);
    const { data } = z.union([errorResponseSchema, z.object({ result })]).safeParse(response);
    if (!data) throw new Error(`the response to ${method} is not Kodi JSON-RPC; check the hook's url`);
    if ('error' in data) throw new Error(`Kodi rejected ${method} with the code ${data.error.code}`);
    return data.result;
  }
}
