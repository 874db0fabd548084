// Runs Debian's Kodi under Xvfb. A start takes several seconds, so checks should share one instance.
import { globSync, readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import type { TestEnvironment } from './environment.ts';
import { enterNamespace } from './namespaces.ts';
import { waitUntil } from './timing.ts';

/** Valid only in the network namespace of `isolateNetwork`. */
export const KODI_URL = 'http://127.0.0.1:8080';

const WAIT_OPTIONS = { timeoutMs: 120_000, intervalMs: 200 };

const GUI_SETTINGS = {
  'services.webserver': true,
  'services.webserverauthentication': false,
  'services.esenabled': false,
  'services.zeroconf': false,
  'services.wsdiscovery': false,
  // 2 means "never check for updates".
  'general.addonupdates': 2,
  'audiooutput.guisoundmode': 0,
  'audiooutput.streamsilence': 0,
  'lookandfeel.enablerssfeeds': false,
  // The home window has widgets that query the library after each change.
  'lookandfeel.startupwindow': 10004,
  'myvideos.extractflags': false,
  'myvideos.extractthumb': false,
  'videolibrary.backgroundupdate': true,
};

export interface KodiSource {
  /** A local path or a `dav://` URL, with a trailing `/`. */
  path: string;
  content: 'movies' | 'tvshows' | 'musicvideos' | 'music';
}

/**
 * Runs all later commands of `env` in a network namespace that has only a loopback interface. Call it before
 * starting midfs, whose hooks and HTTP server must share that namespace with Kodi.
 */
export function isolateNetwork(env: TestEnvironment): Promise<void> {
  // Kodi ignores an interface whose MAC address is zero, and starts no web server without an interface.
  return enterNamespace(env, 'ip link set lo address 02:00:00:00:00:01 up', ['--net']);
}

function writeUserData(env: TestEnvironment, sources: KodiSource[]): void {
  const settings = Object.entries(GUI_SETTINGS).map(
    ([id, value]) => `<setting id="${id}">${value}</setting>`,
  );
  const formatSources = (isMusic: boolean) =>
    sources
      .filter(({ content }) => (content === 'music') === isMusic)
      .map(({ path }, index) => `<source><name>${index}</name><path><![CDATA[${path}]]></path></source>`)
      .join('');
  env.createDirectory('kodi/.kodi/userdata', {
    'guisettings.xml': `<settings version="2">${settings.join('')}</settings>`,
    'sources.xml': `<sources><video>${formatSources(false)}</video><music>${formatSources(true)}</music></sources>`,
    'advancedsettings.xml': '<advancedsettings><splash>false</splash></advancedsettings>',
  });
}

/** JSON-RPC cannot set the content type of a source. `metadata.local` adds only videos that have an NFO file. */
function setContentTypes(env: TestEnvironment, sources: KodiSource[]): void {
  const [databasePath = ''] = globSync(env.resolvePath('kodi/.kodi/userdata/Database/MyVideos*.db'));
  using database = new DatabaseSync(databasePath, { timeout: WAIT_OPTIONS.timeoutMs });
  const insertPath = database.prepare(
    `INSERT INTO path (strPath, strContent, strScraper, scanRecursive, useFolderNames, noUpdate, exclude)
     VALUES (?, ?, 'metadata.local', ?, ?, 0, 0)`,
  );
  for (const { path, content } of sources)
    if (content !== 'music')
      insertPath.run(path, content, Number(content !== 'tvshows'), Number(content === 'movies'));
}

export class KodiClient {
  readonly #env: TestEnvironment;

  constructor(env: TestEnvironment) {
    this.#env = env;
  }

  /** Returns the JSON-RPC result. It uses curl, because this process is outside the network namespace. */
  async callMethod(method: string, params: object = {}) {
    const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const response = await this.#env.runCommand(['curl', '-fsS', '--json', request, `${KODI_URL}/jsonrpc`]);
    const { result, error } = JSON.parse(response);
    if (error) throw new Error(`Kodi rejected ${request}: ${JSON.stringify(error)}`);
    return result;
  }

  /** Returns the library's records of one type, each with `file` and the given `properties`. */
  async listVideos(type: 'Movies' | 'TVShows' | 'Episodes' | 'MusicVideos', properties: string[] = []) {
    const result = await this.callMethod(`VideoLibrary.Get${type}`, { properties: ['file', ...properties] });
    return result[type.toLowerCase()] ?? [];
  }

  /** Waits until no scan or clean is running. */
  async waitUntilIdle(): Promise<void> {
    const isIdle = async () => {
      const state = await this.callMethod('XBMC.GetInfoBooleans', { booleans: ['Library.IsScanning'] });
      return !state['Library.IsScanning'];
    };
    await waitUntil(isIdle, WAIT_OPTIONS);
  }

  /** Scans `directory`, which has a trailing `/`, and waits for the end of the scan. */
  async scanDirectory(directory: string): Promise<void> {
    const countScans = () => this.readLog().split('VideoInfoScanner: Finished scan').length;
    await this.waitUntilIdle();
    const previousScanCount = countScans();
    await this.callMethod('VideoLibrary.Scan', { directory, showdialogs: false });
    await waitUntil(() => countScans() > previousScanCount, WAIT_OPTIONS);
    await this.waitUntilIdle();
  }

  readLog(): string {
    return readFileSync(this.#env.resolvePath('kodi/.kodi/temp/kodi.log'), 'utf8');
  }
}

/** Starts Kodi with an empty library, after `isolateNetwork`. It is stopped when `env` is disposed. */
export async function startKodi(env: TestEnvironment, sources: KodiSource[]): Promise<KodiClient> {
  if (!env.commandPrefix.includes('--net')) throw new Error('call isolateNetwork(env) before startKodi');
  writeUserData(env, sources);
  // Only the abstract socket belongs to the network namespace. A socket file could replace another server's.
  const listenFlags = ['-displayfd', '1', '-nolisten', 'tcp', '-nolisten', 'unix'];
  const xServer = env.startProcess(['Xvfb', ...listenFlags, '-screen', '0', '160x120x24']);
  await xServer.waitForOutput(/^\d+\n/m, WAIT_OPTIONS.timeoutMs);
  const kodi = env.startProcess([
    'env',
    `HOME=${env.resolvePath('kodi')}`,
    `DISPLAY=:${xServer.output.match(/^\d+$/m)}`,
    // Keeps Kodi away from the host's power and disk management.
    `DBUS_SYSTEM_BUS_ADDRESS=unix:path=${env.resolvePath('kodi/no-bus')}`,
    ...globSync('/usr/lib/*/kodi/kodi.bin'),
    '--windowing=x11',
  ]);
  const client = new KodiClient(env);
  const isReady = () => {
    if (!kodi.isRunning) throw new Error(`Kodi exited during its start:\n${kodi.output}`);
    return client.listVideos('Movies').catch(() => undefined);
  };
  await waitUntil(isReady, WAIT_OPTIONS);
  setContentTypes(env, sources);
  return client;
}
