// Compares the HTTP server with `rclone serve webdav`, on the same files in the page cache.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIB, writeFixture } from '../test/support/files.ts';
import { runCommand } from '../test/support/processes.ts';
import { waitUntil } from '../test/support/timing.ts';
import {
  BENCHMARK_TIMEOUT_MS,
  computeMedian,
  computePercentile,
  createBenchmarkEnvironment,
  roundMetrics,
  writeRandomFile,
} from './measure.ts';
import { generateTitle, writeShape } from './shapes.ts';

const TOKEN = randomBytes(16).toString('hex');
const LIBRARY_FILE_COUNT = 100_000;
const STREAM_MIB = 1024;
const STREAM_COUNT = 50;
const DIRECTORY_SIZES = [25, 10_000];

/** `baseUrl` is the URL of the directory that both servers serve. */
interface Server {
  baseUrl: string;
  pid: number;
}

/** Sends `requestCount` requests over one connection, and returns the duration of each in ms. */
async function timeRequests(url: string, requestCount: number, ...options: string[]): Promise<number[]> {
  const requests = Array.from({ length: requestCount }, () => ['-o', '/dev/null', url]).flat();
  const flags = ['-sSf', '--noproxy', '*', '-u', `any:${TOKEN}`, '-w', '%{time_total}\n', ...options];
  const stdout = await runCommand(['curl', ...flags, ...requests], { timeoutMs: BENCHMARK_TIMEOUT_MS });
  return stdout
    .trim()
    .split('\n')
    .map((seconds) => Number(seconds) * 1000);
}

/** Compares median durations. The servers are interleaved, so that noise affects both equally. */
async function compareServers(
  servers: Server[],
  measure: (server: Server) => Promise<number[]>,
  target: number,
) {
  const samples = servers.map((): number[] => []);
  for (let round = 0; round < 5; round++)
    for (const [index, server] of servers.entries()) samples[index]?.push(...(await measure(server)));
  const [midfsMs = 0, rcloneMs = 0] = samples.map(computeMedian);
  return {
    ...roundMetrics({ 'midfs, ms': midfsMs, 'rclone, ms': rcloneMs }),
    result: `${(rcloneMs / midfsMs).toFixed(2)}x`,
    target: `${target}x`,
  };
}

const readRssMb = (pid: number) =>
  Math.round(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1000);

/** Measures peak resident memory over three rounds of streams. Equal peaks show that it is bounded. */
async function measureStreamingMemory({ baseUrl, pid }: Server) {
  const metrics: Record<string, number> = { 'before, MB': readRssMb(pid) };
  for (const round of [1, 2, 3]) {
    let peakMb = 0;
    const sampleTimer = setInterval(() => {
      peakMb = Math.max(peakMb, readRssMb(pid));
    }, 20);
    await timeRequests(
      `${baseUrl}/large.mkv`,
      STREAM_COUNT,
      '-Z',
      '--parallel-immediate',
      '-r',
      `0-${100 * MIB - 1}`,
    );
    clearInterval(sampleTimer);
    metrics[`peak up to ${round * 5} GB`] = peakMb;
  }
  return metrics;
}

async function measureLatencyDuring(url: string, operation: Promise<unknown>) {
  let isFinished = false;
  const completion = operation.finally(() => {
    isFinished = true;
  });
  const latenciesMs: number[] = [];
  while (!isFinished) {
    const startTime = performance.now();
    const response = await fetch(url, {
      headers: { authorization: `Bearer ${TOKEN}`, range: 'bytes=0-65535' },
    });
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${url} returned status ${response.status}`);
    latenciesMs.push(performance.now() - startTime);
    await sleep(20);
  }
  await completion;
  return roundMetrics({
    'median, ms': computeMedian(latenciesMs),
    '99%, ms': computePercentile(latenciesMs, 0.99),
    'worst, ms': Math.max(...latenciesMs),
  });
}

async function measureLatencyWithStalledClients(url: string) {
  const clients = Array.from({ length: STREAM_COUNT }, () =>
    get(url, { auth: `any:${TOKEN}`, agent: false }),
  );
  await Promise.all(clients.map((client) => once(client, 'response')));
  return measureLatencyDuring(url, sleep(3000)).finally(() => {
    for (const client of clients) client.destroy();
  });
}

async function measureSearches(url: string) {
  const queries = {
    'a common word': 's01',
    'a rare word': generateTitle(4095),
    'three words': 'zo 1999 ba',
    'no match': 'qqq',
  };
  const rows: Record<string, object> = {};
  for (const [name, text] of Object.entries(queries)) {
    const timeSearch = async (route: string) =>
      computeMedian(await timeRequests(`${url}/api/${route}?q=${encodeURIComponent(text)}`, 15));
    rows[name] = {
      ...roundMetrics({ 'files, ms': await timeSearch('search'), 'titles, ms': await timeSearch('works') }),
      target: '50 ms',
    };
  }
  return rows;
}

/** Writes unclassifiable files, so that midfs lists them in the same directories as rclone. */
function writeServedFiles(directory: string): void {
  for (const size of DIRECTORY_SIZES) {
    for (let index = 0; index < size; index++)
      writeFixture(join(directory, `of${size}`, `${generateTitle(index)}.mkv`), `${size} ${index}`);
  }
  writeRandomFile(join(directory, 'large.mkv'), STREAM_MIB);
}

export async function benchHttp(): Promise<void> {
  await using env = createBenchmarkEnvironment('probe = false\nfull-hash = "never"\nsettle = 0\n');
  env.variables.MIDFS_TOKEN = TOKEN;
  const [servedDirectory, libraryDirectory] = [env.resolvePath('served'), env.resolvePath('library')];
  writeServedFiles(servedDirectory);
  writeShape(libraryDirectory, 'ordinary', LIBRARY_FILE_COUNT);
  await env.runCommand(['sync']);
  await env.startDaemon('serve', '--http', '127.0.0.1:0', servedDirectory);
  await env.runCli('scan');
  const { http: url, pids } = await env.getStatus();
  const rcloneFlags = ['--config=', '--read-only', '--addr=127.0.0.1:0', '--user=any', `--pass=${TOKEN}`];
  const rclone = env.startProcess(['rclone', 'serve', 'webdav', servedDirectory, ...rcloneFlags]);
  const [rcloneUrl] = await waitUntil(() => /http:\/\/[\d.]+:\d+/.exec(rclone.output));
  const midfsServer = { baseUrl: `${url}/dav/Unsorted/served`, pid: pids.librarian };
  const rcloneServer = { baseUrl: rcloneUrl, pid: rclone.process.pid };
  const compareListings = (size: number, requestCount: number) =>
    compareServers(
      [midfsServer, rcloneServer],
      ({ baseUrl }) =>
        timeRequests(`${baseUrl}/of${size}/`, requestCount, '-X', 'PROPFIND', '-H', 'Depth: 1'),
      2,
    );
  const compareReads = (requestCount: number, ...options: string[]) =>
    compareServers(
      [midfsServer, rcloneServer],
      ({ baseUrl }) => timeRequests(`${baseUrl}/large.mkv`, requestCount, ...options),
      1,
    );

  console.log(`HTTP on ${availableParallelism()} cores, over loopback`);
  console.table({
    'list 25 files': await compareListings(25, 400),
    'list 10,000 files': await compareListings(10_000, 2),
    'stream 1 GiB': await compareReads(1),
    'seek and read 64 KiB': await compareReads(400, '-r', `${500 * MIB}-${500 * MIB + 65_535}`),
  });
  console.log(`Memory under ${STREAM_COUNT} streams`);
  console.table({
    midfs: await measureStreamingMemory(midfsServer),
    rclone: await measureStreamingMemory(rcloneServer),
  });

  const largeFileUrl = `${midfsServer.baseUrl}/large.mkv`;
  const idle = await measureLatencyDuring(largeFileUrl, sleep(3000));
  const stalled = await measureLatencyWithStalledClients(largeFileUrl);
  const scan = env.runCli('scan', libraryDirectory);
  const [scanning, status] = await Promise.all(
    [largeFileUrl, `${url}/api/status`].map((targetUrl) => measureLatencyDuring(targetUrl, scan)),
  );
  console.table({
    'a seek, when idle': idle,
    [`a seek, with ${STREAM_COUNT} stalled clients`]: stalled,
    'a seek, during a first scan': scanning,
    "status, from the scan's own thread": status,
  });
  console.log(`Search over more than ${LIBRARY_FILE_COUNT.toLocaleString('en')} files`);
  console.table(await measureSearches(url));
}
