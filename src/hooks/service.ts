import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../catalog/catalog.js';
import type { HookConfig } from '../contracts/hook-config-schema.js';
import type { Library } from '../library/library.js';
import type { Service, ServiceHost } from '../model/service-host.js';
import { UserError } from '../util/errors.js';
import { hasFileChanges, readChangeBatch } from './change-batch.js';
import { HookDispatcher, type HookTarget } from './hook-dispatcher.js';
import { runHookCommand } from './targets/command.js';
import { notifyJellyfin } from './targets/jellyfin.js';
import { createKodiSender } from './targets/kodi.js';
import { notifyPlex } from './targets/plex.js';

// There is no queue. Each hook has a cursor into the change log, which is saved after each delivery, so a
// restart or a long outage of the target loses no changes and uses no memory.

interface HookHost extends ServiceHost {
  readonly catalog: Catalog;
  readonly library: Pick<Library, 'saveHookCursors'>;
}

const MOUNT_POLL_INTERVAL_MS = 100;

/** The key excludes the token and timing settings, so that editing them preserves the hook's cursor. */
function computeHookKey(hook: HookConfig): string {
  const target = hook.type === 'command' ? hook.command : [hook.url, hook.prefix];
  return hash('sha256', JSON.stringify([hook.type, target, ...(hook.view ? [hook.view] : [])])).slice(0, 16);
}

function createHookSender(
  hook: HookConfig,
  mountPoint?: string,
): Pick<HookTarget, 'name' | 'deliverChanges'> {
  if (hook.type === 'command')
    return {
      name: `that runs ${hook.command[0]}`,
      deliverChanges: (batch, signal) => runHookCommand(hook, mountPoint, batch, signal),
    };
  const name = `for ${hook.type} at ${hook.url}`;
  const root = hook.prefix ?? mountPoint;
  if (root === undefined)
    throw new UserError(`the hook ${name} needs a prefix because no mount is configured`, {
      remedy: 'set prefix to the path or URL at which that server accesses the library',
    });
  if (hook.type === 'kodi') return { name, deliverChanges: createKodiSender(hook, root) };
  const notifyServer = hook.type === 'plex' ? notifyPlex : notifyJellyfin;
  return { name, deliverChanges: (batch, signal) => notifyServer(hook, root, batch, signal) };
}

/** A media server that scans before the mount is ready would find an empty directory. */
async function waitForMountSync({ daemon, settings }: HookHost, signal: AbortSignal): Promise<void> {
  const isMountUnavailable = () => settings.mount !== undefined && !daemon?.mount?.serverPid;
  do {
    while (isMountUnavailable()) await sleep(MOUNT_POLL_INTERVAL_MS, undefined, { signal });
    await daemon?.waitUntilChangesVisible();
  } while (isMountUnavailable());
}

export async function startHookService(indexer: HookHost): Promise<Service> {
  const { catalog, library, settings, daemon, commitListeners } = indexer;
  const savedCursors = catalog.state.getValue('hookCursors') ?? {};
  const cursors: Record<string, number> = {};
  // A new hook may be a removed hook with a corrected URL, so it inherits the oldest removed cursor.
  const keys = settings.hooks.map(computeHookKey);
  const removedCursors = Object.entries(savedCursors).flatMap(([key, cursor]) =>
    keys.includes(key) ? [] : cursor,
  );
  const configCursor = daemon?.configChangeNumber ?? catalog.changes.getLatestNumber();
  const newHookCursor = Math.min(configCursor, ...removedCursors);

  const targets = settings.hooks.map((hook) => {
    const key = computeHookKey(hook);
    const view = catalog.views.listConfiguredViews().find(({ name }) => name === hook.view);
    let cursor = savedCursors[key] ?? newHookCursor;
    cursors[key] = cursor;
    const target: HookTarget = {
      ...createHookSender(hook, settings.mount?.mountPoint),
      timing: hook,
      async collectChanges(signal) {
        const batch = readChangeBatch(catalog, cursor, view);
        await waitForMountSync(indexer, signal);
        return batch;
      },
      onDelivered({ lastChangeNumber }) {
        cursor = lastChangeNumber;
        cursors[key] = lastChangeNumber;
        library.saveHookCursors(cursors);
      },
    };
    return { target, view, initialCursor: cursor };
  });
  library.saveHookCursors(cursors);

  const dispatchers = targets.map(({ target, view, initialCursor }) => {
    const dispatcher = new HookDispatcher(target);
    if (hasFileChanges(catalog, initialCursor, view)) dispatcher.scheduleDelivery();
    return { dispatcher, view };
  });
  let lastCheckedNumber = catalog.changes.getLatestNumber();
  const handleCommit = () => {
    const latestNumber = catalog.changes.getLatestNumber();
    if (latestNumber !== lastCheckedNumber)
      for (const { dispatcher, view } of dispatchers)
        if (hasFileChanges(catalog, lastCheckedNumber, view)) dispatcher.scheduleDelivery();
    lastCheckedNumber = latestNumber;
  };
  commitListeners.add(handleCommit);
  return {
    async close() {
      commitListeners.delete(handleCommit);
      await Promise.all(dispatchers.map(({ dispatcher }) => dispatcher.close()));
    },
  };
}
