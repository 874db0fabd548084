import { existsSync, readFileSync } from 'node:fs';
import { runCommand } from '../../support/processes.ts';
import type { Installation } from './installation.ts';

/** Returns the inode and mtime of every file and directory in the mount, by path. The root is `.`. */
export async function statEntries({ mountPoint }: Installation) {
  const stdout = await runCommand(['find', mountPoint, '-printf', '%P\t%i\t%T@\n']);
  const rows = stdout.trimEnd().split('\n').sort();
  return Object.fromEntries(
    rows
      .map((row) => row.split('\t'))
      .map(([path, inode, seconds]) => [
        path || '.',
        { inode: Number(inode), mtimeMicroseconds: Number(seconds.replace(/\.(\d{6})\d*/, '$1')) },
      ]),
  );
}

/** Returns what the commands report about the stored library. They need no daemon. */
export async function collectCliReport(installation: Installation) {
  const files = await installation.runCliJson('ls');
  const corrections = await installation.runCliJson('export');
  const [{ bytes, damaged, hashing, cluster }] = await installation.runCliJson('status');
  return {
    files,
    corrections,
    totalBytes: bytes,
    damagedCount: damaged,
    unhashedCount: hashing.files,
    isPaused: hashing.state === 'paused',
    unpublishedCount: cluster?.lag.unpublished ?? null,
  };
}

/** Returns what the mount and the HTTP API of a running daemon report, without the free text in `why`. */
export async function collectDaemonReport(installation: Installation) {
  const entries = await statEntries(installation);
  const items = {};
  for (const path of Object.keys(entries)) {
    if (path === '.') continue;
    const { info, work, subtitles } = await installation.fetchJson(
      `/api/item?${new URLSearchParams({ path })}`,
    );
    if (!info) continue;
    const { why, cids, ...details } = info;
    items[path] = { ...details, work, subtitles: subtitles.map(({ name }) => name) };
  }
  return {
    entries,
    items,
    works: (await installation.fetchJson('/api/works')).items,
    corrections: (await installation.fetchJson('/api/corrections')).items,
    duplicates: (await installation.fetchJson('/api/duplicates')).items,
    changes: (await installation.fetchJson('/api/changes?since=0&limit=500')).changes,
  };
}

/** Returns the lines that the hook of `HOOK_CONFIG` has received. */
export function readHookInput(installation: Installation): string[] {
  const file = installation.resolvePath('state/hook-input.jsonl');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
}
