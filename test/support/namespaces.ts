import { dirname } from 'node:path';
import type { TestEnvironment } from './environment.ts';

export const NOBODY_ID = 65534;
export const AS_NOBODY = ['setpriv', `--reuid=${NOBODY_ID}`, `--regid=${NOBODY_ID}`, '--clear-groups'];

/** Runs `setupScript` in new namespaces, by default a mount namespace, where all later commands of `env` run. */
export async function enterNamespace(
  env: TestEnvironment,
  setupScript: string,
  namespaceFlags = ['--mount'],
) {
  const script = `${setupScript}\necho entered; exec sleep 600`;
  const owner = await env
    .startProcess(['unshare', ...namespaceFlags, 'sh', '-ec', script])
    .waitForOutput('entered');
  env.commandPrefix = ['nsenter', ...namespaceFlags, '--target', String(owner.process.pid)];
}

/**
 * Runs all later commands of `env` as `nobody`. That user may have no access to `/dev/fuse`, the checkout or
 * Node.js, so a mount namespace provides its own instance of each.
 */
export async function switchToUnprivilegedUser(env: TestEnvironment, deviceMode = '666'): Promise<void> {
  const directory = env.createDirectory('namespace');
  await env.runCommand([
    'chown',
    `${NOBODY_ID}:${NOBODY_ID}`,
    env.rootDirectory,
    env.createDirectory('state'),
  ]);
  // Some builds of Node.js load libraries from a sibling of their `bin` directory.
  const nodePrefix = dirname(dirname(env.nodePath));
  await enterNamespace(
    env,
    `mount -t tmpfs -o mode=755 tmpfs "${directory}"; cd "${directory}"; mkdir checkout node; touch fuse.conf
     mknod -m ${deviceMode} fuse c 10 229; mount --bind fuse /dev/fuse; mount --bind fuse.conf /etc/fuse.conf
     mount --bind -o ro "${env.checkoutDirectory}" checkout; mount --bind -o ro "${nodePrefix}" node`,
  );
  env.commandPrefix.push(...AS_NOBODY);
  env.checkoutDirectory = `${directory}/checkout`;
  env.nodePath = `${directory}/node/bin/node`;
}
