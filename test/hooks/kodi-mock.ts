import { posix } from 'node:path';
import { startMockServer } from '../support/mock-server.ts';

const IS_SCANNING_KEY = 'Library.IsScanning';

/** Kodi 20's library, as JSON-RPC shows it. Like Kodi, it answers OK to each request that it ignores. */
export class KodiMock {
  /** The files that exist, and those in the library, as Kodi's paths. */
  readonly files = new Set<string>();
  readonly library = new Set<string>();
  /** Clean does not remove these. `episode` is the number of episodes. */
  shows: { tvshowid: number; file: string; episode: number }[] = [];
  /** The Scan and Clean requests, whether or not they had an effect. */
  readonly calls: string[] = [];
  /** The number of status queries for which each scan or clean keeps running. */
  jobPollCount = 0;
  stoppedScanCount = 0;
  /** Requests that contain this text get an error response. */
  rejectedText?: string;
  #job?: { isScan: boolean; remainingPollCount: number; finish(): void };
  /** The existing files at the time that each directory was last listed. */
  readonly #cachedListings = new Map<string, string[]>();

  /** Maps each source directory to its content type: `movies`, `tvshows`, `musicvideos` or `music`. */
  constructor(readonly sources: Record<string, string>) {}

  startServer() {
    return startMockServer(({ body }, response) => {
      const { id, method, params } = JSON.parse(body);
      const isRejected = this.rejectedText !== undefined && body.includes(this.rejectedText);
      const outcome = isRejected
        ? { error: { code: -32602, message: 'Invalid params.' } }
        : { result: this.handleRequest(method, params) };
      response.end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
    });
  }

  handleRequest(
    method: string,
    { directory = '', content = '', media = '', limits = { start: 0, end: 0 }, tvshowid = 0 },
  ) {
    if (method === 'XBMC.GetInfoBooleans') {
      if (this.#job && this.#job.remainingPollCount-- <= 0) this.finishJob();
      return { [IS_SCANNING_KEY]: this.#job !== undefined };
    }
    if (method === 'Files.GetSources') {
      const paths = Object.keys(this.sources).filter(
        (path) => (this.sources[path] === 'music') === (media === 'music'),
      );
      return { sources: paths.map((path) => ({ file: path.replace(/\/\/[^/]*@/, '//') })) };
    }
    if (method === 'VideoLibrary.GetTVShows') return { tvshows: this.shows.slice(limits.start, limits.end) };
    if (method === 'VideoLibrary.RemoveTVShow') {
      this.shows = this.shows.filter((show) => show.tvshowid !== tvshowid);
      return 'OK';
    }
    this.calls.push([method, content, directory].filter(Boolean).join(' '));
    const isScan = method.endsWith('.Scan');
    const isAudio = method.startsWith('Audio');
    const finish = () =>
      isScan ? this.#scan(directory, isAudio) : this.#clean(directory, isAudio ? 'music' : content);
    if (!this.#job) this.#job = { isScan, remainingPollCount: this.jobPollCount, finish };
    else if (isScan && this.#job.isScan) {
      this.#job = undefined;
      this.stoppedScanCount++;
    }
    return 'OK';
  }

  finishJob(): void {
    this.#job?.finish();
    this.#job = undefined;
  }

  #findContentType(path: string): string | undefined {
    return Object.entries(this.sources).find(([source]) => path.startsWith(source))?.[1];
  }

  #scan(directory: string, isAudio: boolean): void {
    const parentListing = this.#cachedListings.get(`${posix.dirname(directory)}/`);
    if (parentListing && !parentListing.some((path) => path.startsWith(directory))) return;
    const paths = [...this.files].filter((path) => path.startsWith(directory));
    this.#cachedListings.set(directory, paths);
    for (const path of paths)
      if (isAudio ? /\.(flac|mp3)$/.test(path) : (this.#findContentType(path) ?? 'music') !== 'music')
        this.library.add(path);
  }

  #clean(directory: string, content: string): void {
    if (content !== 'music' && this.sources[directory] !== content) return;
    for (const path of this.library)
      if (path.startsWith(directory) && this.#findContentType(path) === content && !this.files.has(path))
        this.library.delete(path);
  }
}
