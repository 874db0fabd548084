import { setTimeout } from 'node:timers/promises';
import type { z } from 'zod';
import { getSystemErrorCode, UserError } from '../util/errors.js';

// Error messages never quote a URL, a header or a response body, because each could contain the key.

const MAX_RESPONSE_BYTES = 32 * 2 ** 20;
const MAX_REDIRECT_COUNT = 3;
/** The delays before the retries of one request. After a 429, each is multiplied by `RATE_LIMIT_FACTOR`. */
const RETRY_DELAYS_MS = [100, 400, 1000];
const RATE_LIMIT_FACTOR = 8;
/** A request waits out a `Retry-After` up to this. A longer one suspends the provider. */
const MAX_INLINE_DELAY_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
/** This many consecutive failed requests suspend the provider, so that the rest of the queue fails at once. */
const MAX_FAILURE_COUNT = 3;
const SUSPENSION_MS = 5000;
/** One lookup reads some replies twice, and so do the aliases of one work. */
const MAX_CACHED_REPLY_COUNT = 64;
const REPLY_CACHE_MS = 60_000;

/** A failed request. The lookup is retried later, and never cached as a miss. */
export class ProviderError extends UserError {
  override name = 'ProviderError';
}

export interface Credential {
  headers?: Record<string, string>;
  parameters?: Record<string, string>;
  /** The setting that it was read from. */
  settingName: string;
}

export interface ClientOptions {
  displayName: string;
  url: string;
  urlSettingName: string;
  timeoutSeconds: number;
  /** At most `count` requests start in any period of `windowMs`. */
  rateLimit: { count: number; windowMs: number };
  /** Called for every request, so that a replaced key takes effect without a reload. */
  readCredential?(): Promise<Credential>;
  signal: AbortSignal;
}

interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
}

/** `Retry-After` is a number of seconds or a date. */
function parseRetryAfter(headers: Headers): number | undefined {
  const text = headers.get('retry-after') ?? '';
  const delayMs = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(delayMs) ? undefined : Math.min(Math.max(delayMs, 0), MAX_RETRY_AFTER_MS);
}

/** Sends the requests to one provider, within its rate limit, and tracks whether it is available. */
export class ProviderClient {
  /** Why the latest request failed. Null after a success. */
  problem: string | null = null;
  private failureCount = 0;
  private suspendedUntil = 0;
  /** Images come from another host, which fails independently. */
  private imageFailureCount = 0;
  private imagesSuspendedUntil = 0;
  /** The end of the latest `Retry-After`. */
  private pausedUntil = 0;
  private refusedCredential?: string;
  private readonly requestTimes: number[] = [];
  private readonly cachedReplies = new Map<string, { expiresAt: number; value: Promise<unknown> }>();

  constructor(private readonly options: ClientOptions) {}

  /** Returns undefined for a 404. */
  async fetchJson<Value>(
    path: string,
    parameters: Record<string, string>,
    schema: z.ZodType<Value>,
  ): Promise<Value | undefined> {
    const url = new URL(`${this.options.url.replace(/\/+$/, '')}/${path}`);
    url.search = new URLSearchParams(parameters).toString();
    const { cachedReplies } = this;
    let cached = cachedReplies.get(url.href);
    if (!cached || cached.expiresAt < Date.now()) {
      cached = { expiresAt: Date.now() + REPLY_CACHE_MS, value: this.requestJson(url, schema) };
      cachedReplies.set(url.href, cached);
      cached.value.catch(() => cachedReplies.delete(url.href));
      const [oldestKey = ''] = cachedReplies.keys();
      if (cachedReplies.size > MAX_CACHED_REPLY_COUNT) cachedReplies.delete(oldestKey);
    }
    return cached.value as Promise<Value | undefined>;
  }

  /** Sends no credential. Returns undefined if there is no such image, and for plain HTTP to a host other than the provider. */
  async fetchImage(imageUrl: string): Promise<Buffer | undefined> {
    const url = new URL(imageUrl);
    if (url.protocol !== 'https:' && url.hostname !== new URL(this.options.url).hostname) return undefined;
    if (Date.now() < this.imagesSuspendedUntil) throw this.createError('is not serving images');
    try {
      const { status, body } = await this.sendRequest(url);
      if (status === 429 || status >= 500) throw this.createError(`returned HTTP ${status} for an image`);
      this.imageFailureCount = 0;
      return status === 200 ? body : undefined;
    } catch (error) {
      if (++this.imageFailureCount >= MAX_FAILURE_COUNT)
        this.imagesSuspendedUntil = Date.now() + SUSPENSION_MS;
      throw error;
    }
  }

  /** Lets the next request try again, unless the provider has asked for a pause. */
  clearSuspension(): void {
    [this.suspendedUntil, this.imagesSuspendedUntil] = [0, 0];
    this.refusedCredential = undefined;
    this.cachedReplies.clear();
  }

  private async requestJson<Value>(url: URL, schema: z.ZodType<Value>): Promise<Value | undefined> {
    this.assertAvailable();
    try {
      const { status, body } = await this.sendWithRetries(url);
      const value = status === 404 ? undefined : this.parseBody(body, schema);
      [this.problem, this.failureCount] = [null, 0];
      return value;
    } catch (error) {
      if (error instanceof ProviderError) this.recordFailure(error.message);
      throw error;
    }
  }

  private assertAvailable(): void {
    const now = Date.now();
    if (now < this.suspendedUntil || now + MAX_INLINE_DELAY_MS < this.pausedUntil)
      throw new ProviderError(this.problem ?? `${this.options.displayName} is unavailable`);
  }

  private recordFailure(problem: string): void {
    this.problem = problem;
    if (++this.failureCount >= MAX_FAILURE_COUNT) this.suspendedUntil = Date.now() + SUSPENSION_MS;
  }

  private parseBody<Value>(body: Buffer, schema: z.ZodType<Value>): Value {
    try {
      return schema.parse(JSON.parse(new TextDecoder().decode(body)));
    } catch {
      throw this.createError('sent a malformed reply', `check ${this.options.urlSettingName}`);
    }
  }

  /** Returns a reply with the status 200 or 404. */
  private async sendWithRetries(url: URL): Promise<Reply> {
    const credential = await this.options.readCredential?.();
    const createRefusalError = () =>
      this.createError(
        `refused the key in ${credential?.settingName}`,
        'give a valid API key or read access token',
      );
    if (credential && JSON.stringify(credential) === this.refusedCredential) throw createRefusalError();
    for (let attempt = 0; ; attempt++) {
      await this.waitForRateLimit();
      const reply = await this.sendRequest(url, credential);
      const { status, headers } = reply;
      if (status === 200 || status === 404) return reply;
      if (status === 401 && credential) {
        this.refusedCredential = JSON.stringify(credential);
        throw createRefusalError();
      }
      if (status < 500 && status !== 429)
        throw this.createError(`returned HTTP ${status}`, `check ${this.options.urlSettingName}`);
      const backoffMs = (RETRY_DELAYS_MS[attempt] ?? 0) * (status === 429 ? RATE_LIMIT_FACTOR : 1);
      const retryAfterMs = parseRetryAfter(headers) ?? (status === 429 ? backoffMs : undefined);
      if (retryAfterMs !== undefined)
        this.pausedUntil = Math.max(this.pausedUntil, Date.now() + retryAfterMs);
      if (attempt === RETRY_DELAYS_MS.length || (retryAfterMs ?? 0) > MAX_INLINE_DELAY_MS)
        throw this.createError(`returned HTTP ${status}`, 'lookups are retried later');
      if (retryAfterMs === undefined) await setTimeout(backoffMs, undefined, { signal: this.options.signal });
    }
  }

  private async waitForRateLimit(): Promise<void> {
    const { requestTimes } = this;
    const { rateLimit, signal } = this.options;
    for (;;) {
      this.assertAvailable();
      const windowEnd = (requestTimes.at(-rateLimit.count) ?? Number.NEGATIVE_INFINITY) + rateLimit.windowMs;
      const delayMs = Math.max(this.pausedUntil - Date.now(), windowEnd - performance.now());
      if (delayMs <= 0) break;
      await setTimeout(delayMs, undefined, { signal });
    }
    if (requestTimes.push(performance.now()) > rateLimit.count) requestTimes.shift();
  }

  /** Follows redirects within the origin of `url` only, so that `credential` reaches no other host. */
  private async sendRequest(url: URL, credential?: Credential): Promise<Reply> {
    const { timeoutSeconds, urlSettingName } = this.options;
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    const signal = AbortSignal.any([this.options.signal, timeout]);
    const headers = { 'user-agent': 'midfs', ...credential?.headers };
    try {
      let target = new URL(url);
      for (let redirectCount = 0; ; redirectCount++) {
        for (const pair of Object.entries(credential?.parameters ?? {})) target.searchParams.set(...pair);
        const response = await fetch(target, { headers, redirect: 'manual', signal });
        const body = await this.readBody(response);
        const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
        if (!location) return { status: response.status, headers: response.headers, body };
        target = new URL(location, target);
        if (target.origin !== url.origin || redirectCount === MAX_REDIRECT_COUNT)
          throw this.createError('redirected to another host, or in a loop', `check ${urlSettingName}`);
      }
    } catch (error) {
      if (error instanceof ProviderError || this.options.signal.aborted) throw error;
      if (timeout.aborted)
        throw this.createError(`did not reply within ${timeoutSeconds} s`, 'lookups are retried later');
      const reason = getSystemErrorCode((error as Error).cause) ?? (error as Error).name;
      throw this.createError(`is unreachable (${reason})`, `check the network and ${urlSettingName}`);
    }
  }

  private async readBody({ body }: Response): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let byteCount = 0;
    for await (const chunk of body ?? []) {
      byteCount += chunk.length;
      if (byteCount > MAX_RESPONSE_BYTES)
        throw this.createError(`sent more than ${MAX_RESPONSE_BYTES / 2 ** 20} MiB in one reply`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  private createError(problem: string, remedy?: string): ProviderError {
    return new ProviderError(`${this.options.displayName} ${problem}`, { remedy });
  }
}
