import type { Duplex } from 'node:stream';
import {
  Etcd3,
  GRPCResourceExhastedError,
  type ICompare,
  type IKeyValue,
  type IRequestOp,
  type IWatchResponse,
} from 'etcd3';
import type { ClusterSettings } from '../model/settings.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { buildClientOptions } from './client-options.js';

const SHORT_TIMEOUT_MS = 5000;
const LONG_TIMEOUT_MS = 30_000;
/** A JWT expires even while it is in use, by default after five minutes. */
const TOKEN_REFRESH_INTERVAL_MS = 60_000;
const AUTHENTICATION_DISABLED_ERROR = 'authentication is not enabled';
const MAX_KEYS_PER_PAGE = 10_000;

/** etcd's default limits per transaction, with a margin on the size. */
export const TRANSACTION_LIMITS = { operations: 128, bytes: 1_200_000 };

export interface KeyValuePair {
  key: string;
  value: Buffer;
  /** The lease id, or `0` if the key has no lease. */
  lease: string;
}

export interface KeyValuePage {
  pairs: KeyValuePair[];
  more: boolean;
  revision: number;
}

export interface KeyChange {
  key: string;
  /** Absent if the key was deleted. */
  value?: Buffer;
}

export interface WatchBatch {
  events: KeyChange[];
  revision: number;
}

/** A null `value` deletes the key. */
export type KeyWrite = [key: string, value: string | null, lease?: string];

/** A transaction precondition: no key that starts with `key` was modified after `revision`. */
export type RevisionGuard = { key: string; revision: number };

const toDeadline = (timeoutMs = SHORT_TIMEOUT_MS) => ({ deadline: Date.now() + timeoutMs });

/** Returns the first key after all keys that start with `prefix`, whose last character must be ASCII. */
export const getRangeEnd = (prefix: string) =>
  prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1);

/** A connection to one etcd member. It never retries. Keys exclude the configured prefix. */
export class EtcdClient {
  private readonly streams = new Set<Duplex & { cancel(): void }>();
  private readonly client: Etcd3;
  private login?: { token?: string; issuedAt: number };
  readonly prefixBytes: number;

  private constructor(
    private readonly endpoint: string,
    private readonly settings: ClusterSettings,
  ) {
    this.client = new Etcd3(buildClientOptions(endpoint, settings, () => this.login?.token));
    this.prefixBytes = Buffer.byteLength(settings.prefix);
  }

  static async connect(endpoint: string, settings: ClusterSettings): Promise<EtcdClient> {
    const etcd = new EtcdClient(endpoint, settings);
    try {
      await etcd.refreshToken();
      return etcd;
    } catch (error) {
      etcd.close();
      throw error;
    }
  }

  /** Authenticates if the token is missing or old. Call it every few seconds. */
  async refreshToken(): Promise<void> {
    const { user: name, password = '' } = this.settings;
    if (
      name === undefined ||
      (this.login && performance.now() - this.login.issuedAt < TOKEN_REFRESH_INTERVAL_MS)
    )
      return;
    const response = await this.client.auth.authenticate({ name, password }, toDeadline()).catch((error) => {
      if (formatEtcdError(error) !== AUTHENTICATION_DISABLED_ERROR) throw error;
      if (!this.login || this.login.token)
        logMessage(`etcd at ${this.endpoint} has authentication disabled; continuing without etcd-user`);
    });
    this.login = { token: response?.token, issuedAt: performance.now() };
  }

  /** Reads a small range in one request. It needs a quorum, so it doubles as a health check. */
  async readPrefix(keyPrefix: string): Promise<KeyValuePage> {
    const { kvs, more, header } = await this.client.kv.range(this.encodeRange(keyPrefix), toDeadline());
    return { pairs: kvs.map((kv) => this.decodePair(kv)), more, revision: Number(header.revision) };
  }

  /** Yields the keys in [`start`, `end`) at `revision`. Revision 0 means that of the first page. */
  async *readPages(start: string, end: string, revision = 0): AsyncGenerator<KeyValuePage> {
    const request = { ...this.encodeRange(start, end), limit: MAX_KEYS_PER_PAGE, revision };
    for (let more = true; more;) {
      const response = await this.client.kv.range(request, toDeadline(LONG_TIMEOUT_MS)).catch((error) => {
        if (!(error instanceof GRPCResourceExhastedError) || request.limit === 1) throw error;
      });
      request.limit = response
        ? Math.min(request.limit * 2, MAX_KEYS_PER_PAGE)
        : Math.ceil(request.limit / 8);
      if (!response) continue;
      more = response.more;
      request.revision ||= Number(response.header.revision);
      request.key = Buffer.concat([response.kvs.at(-1)?.key ?? request.key, Buffer.of(0)]);
      yield { pairs: response.kvs.map((kv) => this.decodePair(kv)), more, revision: request.revision };
    }
  }

  /** Returns the new revision. If a guard fails, writes nothing and returns undefined. */
  async writeKeys(writes: KeyWrite[], guards: RevisionGuard[] = []): Promise<number | undefined> {
    const compare = guards.map(
      ({ key, revision }): ICompare => ({
        ...this.encodeRange(key),
        target: 'Mod',
        result: 'Less',
        mod_revision: revision + 1,
      }),
    );
    const success = writes.map(
      ([key, value, lease]): IRequestOp =>
        value === null
          ? { request_delete_range: { key: this.encodeKey(key) } }
          : { request_put: { key: this.encodeKey(key), value: Buffer.from(value), lease } },
    );
    const { succeeded, header } = await this.client.kv.txn({ compare, success }, toDeadline(LONG_TIMEOUT_MS));
    return succeeded ? Number(header.revision) : undefined;
  }

  /** Yields the changes under `keyPrefix` after `revision`, in whole transactions, until it throws. */
  async *watchPrefix(keyPrefix: string, revision: number): AsyncGenerator<WatchBatch> {
    // etcd3's watcher resumes automatically, even if etcd was wiped in the meantime.
    const stream = (await this.client.watchClient.watch()) as unknown as Duplex & { cancel(): void };
    this.streams.add(stream);
    const range = this.encodeRange(keyPrefix);
    stream.write({ create_request: { ...range, start_revision: revision + 1, fragment: true } });
    let events: KeyChange[] = [];
    for await (const response of stream as AsyncIterable<IWatchResponse>) {
      if (response.canceled)
        throw new Error(response.cancel_reason || `revision ${revision} has been compacted`);
      for (const { type, kv } of response.events)
        events.push(type === 'Put' ? this.decodePair(kv) : { key: this.decodePair(kv).key });
      const lastEvent = response.events.at(-1);
      if (response.fragment || !lastEvent) continue;
      yield { events, revision: Number(lastEvent.kv.mod_revision) };
      events = [];
    }
    throw new Error('the server closed the watch stream');
  }

  async grantLease(seconds: number): Promise<string> {
    return (await this.client.leaseClient.leaseGrant({ TTL: seconds }, toDeadline())).ID;
  }

  /** Creates no revision. */
  async renewLease(lease: string): Promise<void> {
    const stream = await this.client.leaseClient.leaseKeepAlive(toDeadline());
    await new Promise((resolve, reject) => {
      stream.on('data', resolve).on('error', reject).write({ ID: lease });
    }).finally(() => stream.end());
  }

  async revokeLease(lease: string): Promise<void> {
    await this.client.leaseClient.leaseRevoke({ ID: lease }, toDeadline(SHORT_TIMEOUT_MS / 5));
  }

  close(): void {
    for (const stream of this.streams) stream.cancel();
    this.client.close();
  }

  private encodeKey(key: string): Buffer {
    return Buffer.from(this.settings.prefix + key);
  }

  private encodeRange(start: string, end = getRangeEnd(start)) {
    return { key: this.encodeKey(start), range_end: this.encodeKey(end) };
  }

  private decodePair({ key, value, lease }: IKeyValue): KeyValuePair {
    return { key: key.toString('utf8', this.prefixBytes), value, lease };
  }
}

/** Returns the message of a client error without its gRPC status code and resolution note. */
export const formatEtcdError = (error: unknown) =>
  getErrorMessage(error)
    .replace(/^\d+ [A-Z_]+: (?:etcdserver: )?/, '')
    .replace(/\.? Resolution note:.*/s, '')
    .slice(0, 200);
