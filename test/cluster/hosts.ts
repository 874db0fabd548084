import { readdir, readFile } from 'node:fs/promises';
import { expect, onTestFinished } from 'vitest';
import { createCatalog } from '../../src/catalog/catalog.js';
import { openReadOnlyDatabase } from '../../src/catalog/open.js';
import { getCatalogPath } from '../../src/config/state-directory.js';
import type { Status } from '../../src/contracts/status.js';
import { sendCommand } from '../../src/ipc/control-socket.js';
import { iterateListedFiles } from '../../src/reports/file-listing.js';
import { type BackgroundProcess, disposeAfterTest, type FileSet, TestEnvironment } from '../support/index.ts';
import type { EtcdServer } from './etcd-server.ts';

export const TOKEN = 'one-token-for-all-hosts';

const runningDaemons: BackgroundProcess[] = [];

/** Stops the daemons concurrently, which is faster than disposing of the hosts one by one. */
const stopAllDaemons = async () =>
  void (await Promise.all(runningDaemons.splice(0).map((daemon) => daemon.stop())));

/** A named cluster host that runs the real daemon. It is disposed of after the test. */
export class TestHost extends TestEnvironment {
  #daemon?: BackgroundProcess;

  constructor(
    readonly name: string,
    files: FileSet = [],
  ) {
    super(files);
    disposeAfterTest(this);
    this.variables.MIDFS_TOKEN = TOKEN;
  }

  get daemon(): BackgroundProcess {
    if (!this.#daemon) throw new Error(`${this.name} has not been started`);
    return this.#daemon;
  }

  async joinCluster(
    etcd: EtcdServer | EtcdServer[],
    { mount = false, flags = [] as string[] } = {},
  ): Promise<this> {
    const endpoints = [etcd].flat().map(({ url }) => `--etcd=${url}`);
    const options = [...endpoints, '--http=127.0.0.1:0', `--host-name=${this.name}`, '--settle=0', ...flags];
    const paths = mount ? [this.sourceDirectory, this.mountPoint] : [this.sourceDirectory];
    this.#daemon = await this.startDaemon(mount ? 'mount' : 'serve', ...options, ...paths);
    runningDaemons.push(this.#daemon);
    onTestFinished(stopAllDaemons);
    return this;
  }

  /** Reads the catalog directly, which is much faster to poll than `midfs ls`. */
  listFiles = () => {
    const database = openReadOnlyDatabase(getCatalogPath(this.stateDirectory));
    if (!database) throw new Error(`${this.name} has no catalog`);
    const catalog = createCatalog(database);
    try {
      return catalog.withSnapshot(() => [...iterateListedFiles(catalog)]);
    } finally {
      catalog.close();
    }
  };

  listCatalogPaths = () =>
    this.listFiles()
      .map(({ path }) => path)
      .sort();

  getLiveStatus = async () =>
    (await sendCommand(this.stateDirectory, { command: 'status', input: {} }))?.result as Status;
  getClusterStatus = async () => (await this.getLiveStatus()).cluster;

  /** Returns the files in the mount, without directories. */
  listMountPaths = async () =>
    (await readdir(this.mountPoint, { recursive: true })).filter((path) => /\.\w{3}$/.test(path)).sort();

  readMountFile = (path: string) =>
    readFile(this.resolveMountPath(path), { signal: AbortSignal.timeout(30_000) });

  async fetchContent(id: string, headers: Record<string, string> = {}): Promise<Response> {
    return fetch(new URL(`/content/${id}`, (await this.getLiveStatus()).http ?? ''), {
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
  }

  downloadContent = async (id: string) => Buffer.from(await (await this.fetchContent(id)).arrayBuffer());
}

/** Waits until each host has scanned, hashed and published all its files. */
export async function waitForSync(...hosts: TestHost[]): Promise<void> {
  const getSyncState = async (host: TestHost) => {
    const { cluster, sources, queues } = await host.getLiveStatus();
    const isScanned = sources.every(({ scannedAt }) => scannedAt !== null);
    return [cluster?.state, cluster?.lag.unpublished, isScanned, queues.scan + queues.hash];
  };
  for (const host of hosts) await expect.poll(() => getSyncState(host)).toEqual(['following', 0, true, 0]);
}

export async function waitForPaths(hosts: TestHost[], paths: string[]): Promise<void> {
  await expect
    .poll(() => hosts.map((host) => host.listCatalogPaths()))
    .toEqual(hosts.map(() => paths.toSorted()));
}

export const joinAll = (etcd: EtcdServer | EtcdServer[], ...hosts: TestHost[]) =>
  Promise.all(hosts.map((host) => host.joinCluster(etcd)));
