// Benchmarks load this file and its imports with plain `node`. They may use only erasable TypeScript syntax,
// and must not import vitest or, except for types, src/.
import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { SourceOptions } from '../../src/contracts/config-choices.js';
import type { Status } from '../../src/contracts/status.js';
import { type FileContent, type FileSet, generateBytes, writeFixture, writeFixtures } from './files.ts';
import { listMountPoints, unmountAll } from './mounts.ts';
import {
  BackgroundProcess,
  type CommandOptions,
  parseJsonLines,
  runCommand,
  tryCommand,
} from './processes.ts';
import { waitUntil } from './timing.ts';

export const PROJECT_DIRECTORY = resolve(import.meta.dirname, '../..');

/** The checkout whose build is run. Set `$MIDFS_CHECKOUT` to measure or record another version. */
export const CHECKOUT_DIRECTORY = resolve(process.env.MIDFS_CHECKOUT ?? PROJECT_DIRECTORY);

export interface EnvironmentOptions {
  checkoutDirectory?: string;
  /** The default timeout of each command. */
  commandTimeoutMs?: number;
}

/**
 * A temporary home directory with a source, a mount point, a state directory and a config file, and the
 * processes that use them. No method blocks on a mount, so a hung mount fails one test and not the runner.
 */
export class TestEnvironment implements AsyncDisposable {
  readonly rootDirectory = realpathSync(mkdtempSync(join(tmpdir(), 'midfs-test-')));
  readonly sourceDirectory = this.resolvePath('src');
  readonly mountPoint = this.resolvePath('mnt');
  readonly stateDirectory = this.resolvePath('state/midfs');
  readonly configFile = this.resolvePath('config/midfs/config.toml');
  /** The complete environment of each command, so that the user's own settings cannot affect a result. */
  readonly variables: NodeJS.ProcessEnv = {
    // System directories come first, because an unprivileged user may be unable to run root's own tools.
    PATH: `/usr/sbin:/usr/bin:/sbin:/bin:${process.env.PATH}`,
    LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
    TMPDIR: process.env.TMPDIR,
    NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
    TZ: process.env.TZ,
    LANG: 'C.UTF-8',
    HOME: this.rootDirectory,
    XDG_STATE_HOME: this.resolvePath('state'),
    XDG_CONFIG_HOME: this.resolvePath('config'),
  };
  /** Prepended to each command, to run it as another user or in another namespace. */
  commandPrefix: string[] = [];
  nodePath = process.execPath;
  checkoutDirectory: string;
  readonly #commandTimeoutMs?: number;
  readonly #processes: BackgroundProcess[] = [];
  readonly #resources = new AsyncDisposableStack();

  constructor(sourceFiles: FileSet = [], options: EnvironmentOptions = {}) {
    this.checkoutDirectory = options.checkoutDirectory ?? CHECKOUT_DIRECTORY;
    this.#commandTimeoutMs = options.commandTimeoutMs;
    // Some commands run as another user.
    chmodSync(this.rootDirectory, 0o755);
    this.writeSourceFiles(sourceFiles);
  }

  // Files. Each method that creates one returns its absolute path.

  resolvePath(path: string): string {
    return join(this.rootDirectory, path);
  }

  resolveSourcePath(path: string): string {
    return join(this.sourceDirectory, path);
  }

  resolveMountPath(path: string): string {
    return join(this.mountPoint, path);
  }

  createDirectory(path: string, files: FileSet = []): string {
    return writeFixtures(this.resolvePath(path), files);
  }

  writeFile(path: string, content: FileContent = generateBytes(path), mtime?: Date): string {
    return writeFixture(this.resolvePath(path), content, mtime);
  }

  writeSourceFile(path: string, content: FileContent = generateBytes(path), mtime?: Date): string {
    return writeFixture(this.resolveSourcePath(path), content, mtime);
  }

  writeSourceFiles(files: FileSet): string {
    return writeFixtures(this.sourceDirectory, files);
  }

  writeConfig(toml: FileContent): string {
    return writeFixture(this.configFile, toml);
  }

  listMountPoints(): string[] {
    return listMountPoints(this.rootDirectory);
  }

  // Processes. A `try` method returns the exit status; a `run` method throws unless it is 0.

  tryCommand(command: string[], options?: CommandOptions) {
    return tryCommand([...this.commandPrefix, ...command], this.#mergeOptions(options));
  }

  /** Returns the standard output without trailing whitespace. */
  async runCommand(command: string[], options?: CommandOptions): Promise<string> {
    return (await runCommand([...this.commandPrefix, ...command], this.#mergeOptions(options))).trimEnd();
  }

  /** Starts a process that is stopped on disposal. */
  startProcess(command: string[]): BackgroundProcess {
    const child = new BackgroundProcess([...this.commandPrefix, ...command], this.#mergeOptions());
    this.#processes.push(child);
    return child;
  }

  #mergeOptions({ env, ...options }: CommandOptions = {}): CommandOptions {
    const defaults = { cwd: this.rootDirectory, timeoutMs: this.#commandTimeoutMs };
    return { ...defaults, ...options, env: { ...this.variables, ...env } };
  }

  // The midfs command line.

  buildCliCommand(...args: string[]): string[] {
    return [this.nodePath, join(this.checkoutDirectory, 'bin/midfs.js'), ...args];
  }

  tryCli(...args: string[]) {
    return this.tryCommand(this.buildCliCommand(...args));
  }

  /** Returns the standard output unchanged. */
  runCli(...args: string[]): Promise<string> {
    return runCommand([...this.commandPrefix, ...this.buildCliCommand(...args)], this.#mergeOptions());
  }

  /** Runs with `--json`, and returns one value per line of output. */
  async runCliJson(...args: string[]) {
    return parseJsonLines(await this.runCli(...args, '--json'));
  }

  /** Scans `sourceDirectory` and any further sources in `args`, and returns the scan reports. */
  scanSource(...args: string[]) {
    return this.runCliJson('scan', this.sourceDirectory, ...args);
  }

  async listPaths(): Promise<string[]> {
    return (await this.runCliJson('ls')).map(({ path }) => path);
  }

  async getStatus(): Promise<Status> {
    return (await this.runCliJson('status'))[0];
  }

  /** Returns the id of a daemon process, after any restart that is in progress. */
  getPid(role: keyof Status['pids']): Promise<number> {
    const findPid = async () => (await this.getStatus().catch(() => undefined))?.pids[role];
    return waitUntil(findPid, { describe: () => `pids.${role} in the status` });
  }

  /** Starts `midfs mount` or `midfs serve` and waits until it is ready. The first scan may still be running. */
  startDaemon(...args: string[]): Promise<BackgroundProcess> {
    const daemon = this.startProcess(this.buildCliCommand(...args));
    return daemon.waitForOutput(/midfs: (serving|running)/, this.#commandTimeoutMs);
  }

  /** Mounts `sources` at `mountPoint`. The first scan may still be running. */
  startMount(flags: string[] = [], sources = [this.sourceDirectory]): Promise<BackgroundProcess> {
    return this.startDaemon('mount', ...flags, ...sources, this.mountPoint);
  }

  async mountAndScan(flags?: string[], sources?: string[]): Promise<BackgroundProcess> {
    const daemon = await this.startMount(flags, sources);
    await this.runCli('scan');
    return daemon;
  }

  /** Opens this checkout's indexer in this process, with `root` as source 1. It is closed on disposal. */
  async openIndexer({
    root = this.sourceDirectory,
    stateDirectory = this.stateDirectory,
    ...sourceOptions
  }: SourceOptions & { root?: string; stateDirectory?: string } = {}) {
    // Loaded on demand, because it needs dist/ and native modules.
    const { TestIndexer } = await import('./indexer.ts');
    return this.#resources.use(new TestIndexer(stateDirectory)).addSource(root, sourceOptions);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using cleanup = new AsyncDisposableStack();
    // These run in reverse order, each even if another throws.
    cleanup.defer(async () => {
      await unmountAll(this.rootDirectory);
      await rm(this.rootDirectory, { recursive: true, force: true, maxRetries: 3 });
    });
    cleanup.defer(async () => {
      for (const child of this.#processes) child.process.kill('SIGCONT');
      await Promise.all(this.#processes.map((child) => child.stop()));
    });
    cleanup.use(this.#resources);
  }
}
