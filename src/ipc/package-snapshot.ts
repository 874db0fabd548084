// An upgrade replaces the package's files while the daemon runs. The daemon's processes and threads therefore
// load scripts and assets from a snapshot that the supervisor took at start-up. Commands use the files.
import { accessSync, readFileSync, readSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { getEnvironmentData, Worker, type WorkerOptions } from 'node:worker_threads';

/** The package's files, concatenated in the file open at `fd`, and their ranges by absolute path. */
export interface PackageSnapshot {
  fd: number;
  ranges: Record<string, [position: number, length: number]>;
}

/** Every worker thread inherits environment data; unlike an environment variable, no hook command does. */
const ENVIRONMENT_KEY = 'midfs:package-snapshot';

const getSnapshot = () => getEnvironmentData(ENVIRONMENT_KEY) as PackageSnapshot | undefined;

function getRange({ ranges }: PackageSnapshot, path: string): [position: number, length: number] {
  const range = ranges[path];
  if (!range) throw new Error(`${path} was not in the package when the daemon started`);
  return range;
}

/** Returns JavaScript that runs the snapshot's copy of the CommonJS `script`, as if it were at its own path. */
export function createBootstrapCode(snapshot: PackageSnapshot, script: URL): string {
  const path = fileURLToPath(script);
  const [position, length] = getRange(snapshot, path);
  // In a block, because top-level constants of evaluated code would be visible to every module.
  return `{
    const [snapshot, path] = ${JSON.stringify([snapshot, path])};
    require('node:worker_threads').setEnvironmentData('${ENVIRONMENT_KEY}', snapshot);
    const source = Buffer.allocUnsafe(${length});
    require('node:fs').readSync(snapshot.fd, source, 0, source.length, ${position});
    const Module = require('node:module');
    const script = new Module(path);
    script.filename = path;
    script.paths = Module.createRequire(path).resolve.paths('dependency');
    script._compile(source.toString(), path);
  }`;
}

/** Starts one of the package's scripts as a thread. A missing `script` throws here, not in a later event. */
export function startWorker(script: URL, options: WorkerOptions = {}): Worker {
  const snapshot = getSnapshot();
  if (snapshot)
    return new Worker(createBootstrapCode(snapshot, script), { ...options, execArgv: [], eval: true });
  accessSync(script);
  // The flags of a program that imports midfs, such as --input-type, may not suit the script.
  return new Worker(script, { ...options, execArgv: [] });
}

export function readPackageFile(file: URL): Buffer {
  const snapshot = getSnapshot();
  return snapshot ? readSnapshotFile(snapshot, file) : readFileSync(file);
}

export function readSnapshotFile(snapshot: PackageSnapshot, file: URL): Buffer {
  const [position, length] = getRange(snapshot, fileURLToPath(file));
  const bytes = Buffer.allocUnsafe(length);
  readSync(snapshot.fd, bytes, 0, length, position);
  return bytes;
}
