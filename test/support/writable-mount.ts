import { hash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { constants } from 'node:os';
import { join, relative } from 'node:path';
import { createMountEnvironment, type FileSet, isMounted, type TestEnvironment, waitUntil } from './index.ts';

export const HEAT_DIRECTORY = 'Movies/Heat (1995)';
/** Without its extension. */
export const HEAT = `${HEAT_DIRECTORY}/Heat (1995)`;

/** Mounts `files` with `--writable`. `config` is appended to the config file. */
export async function mountWritable(files: FileSet, config = '', env = createMountEnvironment()) {
  env.writeSourceFiles(files);
  env.writeConfig(`settle = 0\nprobe = false\n${config}`);
  const daemon = await env.mountAndScan(['--writable']);
  return { env, daemon, getPath: (path: string) => env.resolveMountPath(path) };
}

/** Returns the text of each short file and the SHA-256 of each other one, by path. A directory ends with a slash. */
export async function readTree(root: string): Promise<Record<string, string>> {
  const tree = {};
  for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const bytes = entry.isDirectory() ? Buffer.alloc(0) : await readFile(path);
    tree[relative(root, path) + (entry.isDirectory() ? '/' : '')] =
      bytes.length < 64 ? bytes.toString() : hash('sha256', bytes);
  }
  return tree;
}

export const listNames = async (directory: string) => (await readdir(directory)).sort();

/** Returns the name of the errno with which `operation` fails, or `ok`. */
export const getOutcome = (operation: Promise<unknown>) =>
  operation.then(
    () => 'ok',
    // Node.js has no name for EDQUOT, and combines the errors if both `write` and `close` fail.
    (error) => {
      const { code, errno } = error.errors?.[0] ?? error;
      return errno === -constants.errno.EDQUOT ? 'EDQUOT' : code;
    },
  );

/** Kills the daemon's three processes at once, and waits until its mount is gone. */
export async function killDaemon(env: TestEnvironment, { keeper, server, librarian }): Promise<void> {
  process.kill(keeper, 'SIGSTOP');
  for (const pid of [server, librarian, keeper]) process.kill(pid, 'SIGKILL');
  await waitUntil(() => !isMounted(env.mountPoint));
}
