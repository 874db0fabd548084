// Mount state is read from /proc, because a call on the mount point itself blocks if its server hangs.
import { readFileSync } from 'node:fs';
import { runCommand } from './processes.ts';

const decodeOctalEscapes = (text: string) =>
  text.replace(/\\([0-7]{3})/g, (_, digits) => String.fromCharCode(Number.parseInt(digits, 8)));

/** Returns the mount points at or below `directory`, deepest first. */
export function listMountPoints(directory: string): string[] {
  return readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => decodeOctalEscapes(line.split(' ')[4] ?? ''))
    .filter((mountPoint) => `${mountPoint}/`.startsWith(`${directory}/`))
    .sort((left, right) => right.length - left.length);
}

export const isMounted = (mountPoint: string) => listMountPoints(mountPoint).includes(mountPoint);

/** Unmounts everything at or below `directory`, and aborts the requests that are pending there. */
export async function unmountAll(directory: string): Promise<void> {
  for (const mountPoint of listMountPoints(directory))
    await runCommand(['umount', '--force', '--lazy', '--no-canonicalize', mountPoint]).catch((error) => {
      // A FUSE server that is exiting may have unmounted it first.
      if (isMounted(mountPoint)) throw error;
    });
}
