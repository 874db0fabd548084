// `mount.midfs`, which mount(8) runs for the types `midfs` and `fuse.midfs`.
import { parseArgs } from 'node:util';
import { createCatalog } from '../../catalog/catalog.js';
import { openReadOnlyDatabase } from '../../catalog/open.js';
import { getCatalogPath } from '../../config/state-directory.js';
import { isStateDirectoryLocked } from '../../config/state-directory-lock.js';
import { startDetachedDaemon } from '../../daemon/detach.js';
import { loadConfiguration } from '../../daemon/invocation.js';
import { findMount, isStateDirectoryMount } from '../../fuse/mount.js';
import { resolveMountPoint } from '../../fuse/mount-point.js';
import type { Settings } from '../../model/settings.js';
import { type ErrorCode, getErrorCode, getErrorMessage, UsageError, UserError } from '../../util/errors.js';
import { findExecutable } from '../../util/find-executable.js';
import { logMessage } from '../../util/log.js';
import { toAbsolutePaths } from '../shared/paths.js';
import { parseMountOptions, splitSources } from './options.js';

const USAGE = 'usage: mount.midfs SOURCE[:SOURCE...] DIRECTORY [-sfnv] [-o OPTIONS] [-N NAMESPACE]';

/** From mount(8). */
const MOUNT_FAILURE = 32;
const EXIT_STATUS_BY_CODE: Partial<Record<ErrorCode, number>> = { usage: 1, internal: 4, cancelled: 8 };

function parseHelperArguments(args: string[]) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        help: { type: 'boolean', short: 'h' },
        sloppy: { type: 'boolean', short: 's' },
        fake: { type: 'boolean', short: 'f' },
        'no-mtab': { type: 'boolean', short: 'n' },
        verbose: { type: 'boolean', short: 'v' },
        options: { type: 'string', short: 'o', multiple: true },
        types: { type: 'string', short: 't' },
        namespace: { type: 'string', short: 'N' },
      },
    });
  } catch (error) {
    throw new UsageError(getErrorMessage(error).split(/\.\s/)[0], { remedy: USAGE });
  }
}

/** The kernel does not let a process with several threads change its mount namespace. */
function executeInNamespace(namespace: string, args: string[]): void {
  const nsenter = findExecutable('nsenter');
  if (!nsenter) throw new UserError('-N needs nsenter', { remedy: 'install the util-linux package' });
  const command = [process.execPath, process.argv[1] as string, ...args];
  process.execve?.(nsenter, ['nsenter', `--mount=${namespace}`, '--', ...command]);
}

/** The mount table lists the state directory as the source, so `mount -a` does not recognize its own mount. */
function isAlreadyMounted({ stateDirectory, sources }: Settings, mountPoint: string): boolean {
  if (
    !isStateDirectoryMount(stateDirectory, findMount(mountPoint)) ||
    !isStateDirectoryLocked(stateDirectory)
  )
    return false;
  using database = openReadOnlyDatabase(getCatalogPath(stateDirectory));
  const activeRoots =
    database &&
    createCatalog(database)
      .sources.listActive()
      .map(({ root }) => root);
  if (activeRoots && sources.some(({ root, isFromConfig }) => !isFromConfig && !activeRoots.includes(root)))
    throw new UserError(`${mountPoint} is already mounted, with other sources`, {
      remedy: 'unmount it first',
    });
  return true;
}

async function mountLibrary(args: string[]): Promise<string[]> {
  const { values, positionals } = parseHelperArguments(args);
  if (values.help) return [USAGE];
  const [source, directory] = positionals;
  if (!source || !directory || positionals.length > 2) throw new UsageError(USAGE);
  // mount(8) removes PATH.
  process.env.PATH ??= '/usr/local/bin:/usr/bin:/bin';
  if (values.namespace)
    executeInNamespace(
      values.namespace,
      args.filter((argument, index) => argument !== '-N' && args[index - 1] !== '-N'),
    );

  const { configFile, overrides } = parseMountOptions(values.options?.join() ?? '', values.sloppy);
  const invocation = {
    flags: { config: configFile },
    positionals: { sources: toAbsolutePaths(splitSources(source)), mountpoint: directory },
    overrides,
  };
  const { settings } = await loadConfiguration(invocation);
  const mountPoint = resolveMountPoint(directory);
  let messages: string[];
  if (values.fake) messages = [`would mount ${mountPoint}`];
  else if (isAlreadyMounted(settings, mountPoint)) messages = [`${mountPoint} is already mounted`];
  else messages = await startDetachedDaemon(invocation, settings.stateDirectory);
  return values.verbose ? messages : [];
}

/** Returns the exit status, once the mount exists or the attempt has left nothing behind. */
export async function runMountHelper(args: string[]): Promise<number> {
  try {
    for (const message of await mountLibrary(args)) logMessage(message);
    return 0;
  } catch (error) {
    logMessage(getErrorMessage(error).replace(/ --state$/, ' the option state='));
    return EXIT_STATUS_BY_CODE[getErrorCode(error)] ?? MOUNT_FAILURE;
  }
}
