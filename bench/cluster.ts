// Measures two daemons and a real etcd on loopback.

import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Catalog, createCatalog } from '../dist/catalog/catalog.js';
import { openReadOnlyDatabase } from '../dist/catalog/open.js';
import { EtcdClient, type KeyWrite, TRANSACTION_LIMITS } from '../dist/cluster/etcd-client.js';
import { listFileKeys } from '../dist/cluster/list-file-keys.js';
import { MAX_CONCURRENT_TRANSACTIONS } from '../dist/cluster/outbox-publisher.js';
import { getCatalogPath } from '../dist/config/state-directory.js';
import { sendCommand } from '../dist/ipc/control-socket.js';
import type { Status } from '../src/contracts/status.js';
import { createEtcdMembers, type EtcdServer } from '../test/cluster/etcd-server.ts';
import { TestEnvironment } from '../test/support/environment.ts';
import { MIB } from '../test/support/files.ts';
import { measureSeconds, waitUntil } from '../test/support/timing.ts';
import {
  BENCHMARK_TIMEOUT_MS,
  computeMedian,
  createBenchmarkEnvironment,
  formatPercent,
  writeRandomFile,
} from './measure.ts';

const TOKEN = randomBytes(16).toString('hex');
const STREAMED_MIB = 512;
const POLL_INTERVAL_MS = 200;

/** A cluster host that runs the real daemon. */
class BenchmarkHost extends TestEnvironment {
  constructor() {
    super([], { commandTimeoutMs: BENCHMARK_TIMEOUT_MS });
    this.variables.MIDFS_TOKEN = TOKEN;
  }

  /** Does not wait for the daemon, so that its startup can be measured. */
  joinCluster(etcd: EtcdServer, hostName: string, ...args: string[]): void {
    const flags = [`--etcd=${etcd.url}`, `--host-name=${hostName}`, '--full-hash=never'];
    this.startProcess(this.buildCliCommand(...args, ...flags));
  }

  async callCommand(command: string, input = {}) {
    return (await sendCommand(this.stateDirectory, { command, input }))?.result;
  }

  async waitForStatus(condition: (status: Status) => unknown, intervalMs = POLL_INTERVAL_MS): Promise<void> {
    const isSatisfied = async () => {
      const status = (await this.callCommand('status')) as Status | undefined;
      return status && condition(status);
    };
    await waitUntil(isSatisfied, { intervalMs, timeoutMs: BENCHMARK_TIMEOUT_MS });
  }

  /** Use this during a measurement: `status` counts every row, which would slow the daemon down. */
  async waitForCatalog(condition: (catalog: Catalog) => boolean): Promise<void> {
    const path = getCatalogPath(this.stateDirectory);
    const isSatisfied = () => {
      using database = openReadOnlyDatabase(path);
      return database && condition(createCatalog(database));
    };
    await waitUntil(() => existsSync(path), { intervalMs: 20 });
    await waitUntil(isSatisfied, { intervalMs: POLL_INTERVAL_MS, timeoutMs: BENCHMARK_TIMEOUT_MS });
  }
}

const waitForFile = (path: string) =>
  waitUntil(() => existsSync(path), { intervalMs: 2, timeoutMs: BENCHMARK_TIMEOUT_MS });

/** 20 episodes per season, 5 seasons per series. */
function writeLibrary(source: string, fileCount: number): void {
  for (let index = 0; index < fileCount; index++) {
    const series = `Show ${(Math.floor(index / 100) + 26 ** 3).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)))}`;
    const season = 1 + (Math.floor(index / 20) % 5);
    const directory = join(source, series, `Season ${season}`);
    if (index % 20 === 0) mkdirSync(directory, { recursive: true });
    writeFileSync(
      join(directory, `${series}.S0${season}E${10 + (index % 20)}.1080p.WEB.x264-GRP.mkv`),
      `episode ${index}`,
    );
  }
}

const connectEtcdClient = ({ url }: EtcdServer) =>
  EtcdClient.connect(url, { endpoints: [url], hostName: '', prefix: '', tls: {} });

/** Times writing the published keys to a new etcd, without transaction guards, watches or planning. */
async function timeRawPuts(writes: KeyWrite[], concurrency: number): Promise<number> {
  await using env = createBenchmarkEnvironment();
  const [server] = await createEtcdMembers(env);
  await server.start();
  const etcd = await connectEtcdClient(server);
  await etcd.readPrefix('/');
  let nextIndex = 0;
  const writeBatches = async () => {
    while (nextIndex < writes.length) {
      nextIndex += TRANSACTION_LIMITS.operations;
      await etcd.writeKeys(writes.slice(nextIndex - TRANSACTION_LIMITS.operations, nextIndex));
    }
  };
  return await measureSeconds(() => Promise.all(Array.from({ length: concurrency }, writeBatches))).finally(
    () => etcd.close(),
  );
}

async function listPublishedKeys(server: EtcdServer): Promise<KeyWrite[]> {
  const etcd = await connectEtcdClient(server);
  const writes: KeyWrite[] = [];
  for await (const pairs of listFileKeys(etcd, (await etcd.readPrefix('/host/')).revision))
    for (const { key, value } of pairs) writes.push([key, value.toString()]);
  etcd.close();
  return writes;
}

/** Returns the median seconds from a correction on `publisher` until the new path is in `mountPoint`. */
async function measurePropagation(publisher: BenchmarkHost, mountPoint: string): Promise<number> {
  const times: number[] = [];
  for (const title of 'ABCDEFGHI') {
    const path = join(mountPoint, 'Shows', `Corrected ${title}`);
    const applyCorrection = () =>
      publisher.callCommand('set', { copyIds: [1], fields: { title: `Corrected ${title}` } });
    times.push(await measureSeconds(() => Promise.all([applyCorrection(), waitForFile(path)])));
    await setTimeout(1000);
  }
  return computeMedian(times);
}

/** Returns the MB/s of reading a remote file through the mount, with its page cache dropped, and with curl. */
async function measureStreaming(publisher: BenchmarkHost, mountPoint: string) {
  writeRandomFile(publisher.resolveSourcePath('Heat.1995.part'), STREAMED_MIB);
  renameSync(publisher.resolveSourcePath('Heat.1995.part'), publisher.resolveSourcePath('Heat.1995.mkv'));
  const path = 'Movies/Heat (1995)/Heat (1995).mkv';
  const file = join(mountPoint, path);
  await waitForFile(file);
  const [{ id }] = await publisher.runCliJson('info', path);
  const url = new URL(`/content/${id}`, (await publisher.getStatus()).http ?? '').href;
  const best = { mount: 0, http: 0 };
  const measureRate = async (...command: string[]) =>
    (STREAMED_MIB * MIB) / 1e6 / (await measureSeconds(() => publisher.runCommand(command)));
  for (let round = 0; round < 3; round++) {
    best.http = Math.max(
      best.http,
      await measureRate('curl', '-sf', '-o', '/dev/null', '-H', `Authorization: Bearer ${TOKEN}`, url),
    );
    await publisher.runCommand(['dd', `if=${file}`, 'iflag=nocache', 'count=0']);
    best.mount = Math.max(best.mount, await measureRate('dd', `if=${file}`, 'of=/dev/null', 'bs=1M'));
  }
  return best;
}

export async function benchCluster(fileCount = 100_000): Promise<void> {
  await using etcdEnv = createBenchmarkEnvironment();
  const [etcd] = await createEtcdMembers(etcdEnv);
  await using publisher = new BenchmarkHost();
  await using subscriber = new BenchmarkHost();
  const { mountPoint } = subscriber;
  console.log(`Sharing ${fileCount} files, with etcd and both hosts on ${availableParallelism()} cores`);
  writeLibrary(publisher.sourceDirectory, fileCount);
  publisher.joinCluster(
    etcd,
    'publisher',
    'serve',
    '--http=127.0.0.1:0',
    '--settle=0',
    publisher.sourceDirectory,
  );
  await publisher.waitForStatus(
    (status) => status.files === fileCount && status.queues.scan === 0 && status.hashing.state === 'idle',
  );

  await etcd.start();
  await publisher.waitForStatus(({ cluster }) => cluster?.state === 'following', 10);
  const publishSeconds = await measureSeconds(() =>
    publisher.waitForCatalog(({ outbox }) => !outbox.findNextMessage(0, 0)),
  );
  const writes = await listPublishedKeys(etcd);
  const databaseBytes = statSync(join(etcd.dataDirectory, 'member/snap/db')).size;
  const sequentialSeconds = await timeRawPuts(writes, 1);
  const concurrentSeconds = await timeRawPuts(writes, MAX_CONCURRENT_TRANSACTIONS);

  subscriber.joinCluster(etcd, 'subscriber', 'mount', mountPoint);
  const joinSeconds = await measureSeconds(() =>
    subscriber.waitForCatalog(({ views }) => views.getTotals().files === fileCount),
  );
  await subscriber.waitForStatus(({ cluster }) => cluster?.state === 'following');
  const propagationSeconds = await measurePropagation(publisher, mountPoint);
  const { mount, http } = await measureStreaming(publisher, mountPoint);

  const computePutRate = (seconds: number) => Math.round(writes.length / seconds);
  const compareWithRawPuts = (rawSeconds: number) => ({
    midfs: computePutRate(publishSeconds),
    peer: computePutRate(rawSeconds),
    result: formatPercent(rawSeconds / publishSeconds),
    target: '70%',
  });
  console.table({
    'publishing, puts/s; sequential raw batches': compareWithRawPuts(sequentialSeconds),
    [`the same; ${MAX_CONCURRENT_TRANSACTIONS} concurrent raw batches`]:
      compareWithRawPuts(concurrentSeconds),
    'a new host joins': { result: `${joinSeconds.toFixed(1)} s`, target: '60 s' },
    'a correction propagates': { result: `${propagationSeconds.toFixed(3)} s`, target: '0.5 s' },
    "a peer's file, MB/s; curl": {
      midfs: Math.round(mount),
      peer: Math.round(http),
      result: formatPercent(mount / http),
      target: '70%',
    },
  });
  const textBytes = writes.reduce((sum, [key, value]) => sum + key.length + (value?.length ?? 0), 0);
  const divideByFileCount = (total: number) => Math.round(total / fileCount);
  console.log(
    `A record: ${divideByFileCount(writes.length)} keys, ${divideByFileCount(textBytes)} bytes of text, ${divideByFileCount(databaseBytes)} in etcd's file`,
  );
}
