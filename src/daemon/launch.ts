import { accessSync, constants, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hasCapability } from '../linux/capabilities.js';
import { UserError } from '../util/errors.js';
import { findExecutable } from '../util/find-executable.js';
import type { Launch } from './handover.js';
import type { Invocation } from './invocation.js';

/** Unlike `process.execPath`, keeps the symbolic link through which Node.js was started. */
function findRuntimePath(): string {
  const { argv0, execPath } = process;
  const path = argv0.includes('/') ? resolve(argv0) : findExecutable(argv0);
  return path && realpathSync(path) === execPath ? path : execPath;
}

export function createLaunch(invocation: Invocation): Launch {
  const { flags, positionals } = invocation;
  const { mountpoint } = positionals;
  return {
    command: [findRuntimePath(), ...process.execArgv, process.argv[1] as string],
    // A detached daemon has another working directory.
    invocation: {
      ...invocation,
      flags: {
        ...flags,
        config: flags.config && resolve(flags.config),
        state: flags.state && resolve(flags.state),
      },
      positionals: {
        ...positionals,
        mountpoint: typeof mountpoint === 'string' ? resolve(mountpoint) : mountpoint,
      },
    },
  };
}

/** Returns the command line of a supervisor that reads a handover. Its last arguments are only for `ps`. */
export function buildSupervisorCommand({ command, invocation }: Launch): [string, ...string[]] {
  const { mountpoint } = invocation.positionals;
  return [
    ...command,
    mountpoint ? 'mount' : 'serve',
    ...(typeof mountpoint === 'string' ? [mountpoint] : []),
  ];
}

const listAncestors = (path: string): string[] =>
  path === '/' ? [] : [dirname(path), ...listAncestors(dirname(path))];

function isWritable(path: string): boolean {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return false;
  if (stats.uid === process.geteuid?.()) return true;
  try {
    accessSync(path, constants.W_OK);
    // In a sticky directory, only its owner can replace an entry.
    return !(stats.isDirectory() && stats.mode & 0o1000);
  } catch {
    return false;
  }
}

/**
 * The indexer has the supervisor's user but not its CAP_SYS_ADMIN, and can request a restart. If that user could
 * change the installed code, the indexer could gain the capability. Under root, file ownership separates nothing.
 */
export function assertTrustedInstallation({ command }: Launch): void {
  if (process.geteuid?.() === 0 || !hasCapability('SYS_ADMIN')) return;
  const entryPoints = [command[0], command.at(-1) as string];
  const realPaths = entryPoints.map((path) => realpathSync(path));
  const packageDirectory = dirname(dirname(realPaths[1] as string));
  const packageFiles = readdirSync(packageDirectory, { recursive: true, withFileTypes: true }).map(
    ({ parentPath, name }) => join(parentPath, name),
  );
  const writablePath = [
    ...[...entryPoints, ...realPaths].flatMap(listAncestors),
    ...realPaths,
    ...packageFiles,
  ].find(isWritable);
  if (writablePath)
    throw new UserError(`${writablePath} is writable by the daemon's user, and would run with CAP_SYS_ADMIN`);
}
