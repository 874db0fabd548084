import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMountEnvironment, MIB, SETTLED_MTIME } from '../../support/index.ts';
import { enterNamespace } from '../../support/namespaces.ts';
import { HEAT, HEAT_DIRECTORY, listNames, mountWritable, readTree } from '../../support/writable-mount.ts';

const SUBTITLE = '1\n00:00:01,000 --> 00:00:02,000\nHello\n';
const EPISODE = 'Shows/Show/Season 01/Show - S01E01';
const FILES = {
  'Heat.1995/Heat.1995.mkv': 'video',
  'Heat.1995/Heat.1995.en.srt': SUBTITLE,
  'Heat.1995/Heat.1995.nfo': '<movie><title>Heat</title><year>1995</year></movie>',
  'Heat.1995/poster.jpg': 'poster',
  'Show.S01E01.mkv': 'first',
  'Show.S01E01.en.srt': 'first subtitle',
  'Show.S01E02.mkv': 'second',
};

test('the write sequences of Jellyfin and Bazarr succeed, and leave the source unchanged', async () => {
  const { env, getPath } = await mountWritable(FILES);
  const sourceTree = await readTree(env.sourceDirectory);
  const runSequence = (name: string, stem: string) =>
    env.runCommand(['python3', join(import.meta.dirname, 'media_servers.py'), name, getPath(stem)]);
  await runSequence('run_jellyfin', HEAT);
  await runSequence('run_bazarr', HEAT);
  const expected = {
    'Heat (1995).mkv': 'video',
    'Heat (1995).nfo': '<movie>new</movie>',
    'Heat (1995).en.srt': 'upgraded and synchronized',
    'Heat (1995).en.0.srt': 'downloaded',
    'Heat (1995).trickplay/': '',
    'Heat (1995).trickplay/320 - 10x10/': '',
    'Heat (1995).trickplay/320 - 10x10/0.jpg': 'new',
    'Heat (1995).trickplay/320 - 10x10/1.jpg': 'new',
    'folder.jpg': 'new poster',
  };
  expect(await readTree(getPath(HEAT_DIRECTORY))).toEqual(expected);
  expect((await stat(getPath(`${HEAT}.trickplay/320 - 10x10/1.jpg`))).mtimeMs).toBe(1e12);

  await runSequence('delete_episode', EPISODE);
  expect(await listNames(getPath('Shows/Show/Season 01'))).toEqual(['Show - S01E02.mkv']);
  await env.runCli('unset', getPath(`${EPISODE}.mkv`));
  expect(await readFile(getPath(`${EPISODE}.en.srt`), 'utf8')).toBe('first subtitle');
  expect(await readTree(env.sourceDirectory)).toEqual(sourceTree);
});

test('rsync, sed, ffmpeg and GIO write subtitles, and GIO renames and deletes', async () => {
  const { env, getPath } = await mountWritable(FILES);
  const subtitle = env.writeFile('new.srt', SUBTITLE);
  await env.runCommand(['rsync', '-a', subtitle, getPath(`${HEAT}.de.srt`)]);
  await env.runCommand(['sed', '-i', 's/Hello/Goodbye/', getPath(`${HEAT}.en.srt`)]);
  await env.runCommand(['ffmpeg', '-i', getPath(`${HEAT}.en.srt`), getPath(`${HEAT}.en.vtt`)]);
  await env.runCommand(['sh', '-c', 'printf saved | gio save "$0"', getPath(`${HEAT}.nfo`)]);
  await env.runCommand(['gio', 'copy', subtitle, getPath(`${HEAT}.fr.srt`)]);
  await env.runCommand(['gio', 'remove', getPath(`${HEAT_DIRECTORY}/poster.jpg`)]);
  expect((await stat(getPath(`${HEAT}.de.srt`))).mtime).toEqual(SETTLED_MTIME);

  for (const copyCommand of [['rsync'], ['gio', 'copy'], ['cp']]) {
    const result = await env.tryCommand([
      ...copyCommand,
      env.writeFile('new.mkv', MIB),
      getPath(`${HEAT_DIRECTORY}/new.mkv`),
    ]);
    expect(result.status).not.toBe(0);
  }
  expect((await env.tryCommand(['gio', 'trash', getPath(`${HEAT}.mkv`)])).status).not.toBe(0);

  await env.runCommand(['gio', 'rename', getPath(HEAT_DIRECTORY), 'Ronin (1998)']);
  expect(await readTree(getPath('Movies/Ronin (1998)'))).toEqual({
    'Ronin (1998).mkv': 'video',
    'Ronin (1998).nfo': 'saved',
    'Ronin (1998).de.srt': SUBTITLE,
    'Ronin (1998).fr.srt': SUBTITLE,
    'Ronin (1998).en.srt': SUBTITLE.replace('Hello', 'Goodbye'),
    'Ronin (1998).en.vtt': expect.stringMatching(/^WEBVTT.*Goodbye/s),
  });
  await env.runCommand(['gio', 'remove', getPath('Movies/Ronin (1998)/Ronin (1998).mkv')]);
  expect(await listNames(env.mountPoint)).toEqual(['Shows']);
});

test('pcmanfm renames and deletes the directory of a movie', async () => {
  const { env, getPath } = await mountWritable(FILES);
  const xServer = await env.startProcess(['Xvfb', '-displayfd', '1', '-nolisten', 'tcp']).waitForOutput('\n');
  env.variables.DISPLAY = `:${/^\d+$/m.exec(xServer.output)?.[0]}`;
  env.variables.XDG_RUNTIME_DIR = env.createDirectory('run');
  env.variables.DBUS_SESSION_BUS_ADDRESS = 'disabled:';
  env.writeFile('config/libfm/libfm.conf', '[config]\nuse_trash=0\nconfirm_del=0\n');
  env.startProcess(['pcmanfm', getPath('Movies')]);
  const runXdotool = (...args: string[]) => env.tryCommand(['xdotool', ...args]);
  const findWindow = async (name: string) =>
    (await runXdotool('search', '--onlyvisible', '--name', name)).stdout.trim();
  await expect.poll(() => findWindow('^Movies$')).not.toBe('');
  const windowId = await findWindow('^Movies$');
  // The first icon is the movie's directory. The delay keeps two attempts from forming a double click.
  const pressOnFirstIcon = (key: string) =>
    runXdotool(
      'mousemove',
      '--window',
      windowId,
      '220',
      '130',
      'windowfocus',
      windowId,
      'click',
      '1',
      'sleep',
      '0.5',
      'key',
      key,
    );

  await expect
    .poll(async () => (await findWindow('^Rename')) || void (await pressOnFirstIcon('F2')))
    .toBeTruthy();
  await runXdotool('windowfocus', '--sync', await findWindow('^Rename'), 'key', 'ctrl+a');
  await runXdotool('type', 'Ronin (1998)');
  await runXdotool('key', 'Return');
  await expect.poll(() => listNames(getPath('Movies'))).toEqual(['Ronin (1998)']);
  await expect.poll(() => findWindow('^Rename')).toBe('');
  // The window may not show the renamed directory yet.
  await expect.poll(() => pressOnFirstIcon('Delete').then(() => listNames(getPath('')))).toEqual(['Shows']);

  await env.runCli('set', 'Movies/Ronin (1998)', 'hidden=false');
  expect(await listNames(getPath('Movies/Ronin (1998)'))).toEqual([
    'Ronin (1998).en.srt',
    'Ronin (1998).mkv',
    'Ronin (1998).nfo',
    'poster.jpg',
  ]);
});

test('smbclient writes, renames and deletes through Samba as a member of write-gid', async () => {
  const env = createMountEnvironment();
  const setupScript =
    'ip link set lo up; for path in /run /var/lib/samba /var/cache/samba /var/log; do mount -t tmpfs -o mode=755 tmpfs $path; done; mkdir /var/lib/samba/private /run/samba';
  await enterNamespace(env, setupScript, ['--net', '--mount']);
  await mountWritable(FILES, 'allow-other = true\nwrite-gid = 65534', env);
  const share = `[global]\nmap to guest = bad user\n[media]\npath = ${env.mountPoint}\nread only = no\nguest ok = yes\n`;
  const config = env.writeFile('smb.conf', share);
  // smbd signals its whole process group on exit, and treats a socket on stdin as a client.
  env.startProcess([
    'setsid',
    'sh',
    '-c',
    'exec smbd --foreground --no-process-group -s "$0" </dev/null',
    config,
  ]);
  await expect.poll(() => env.runCommand(['ss', '-Hltn', 'sport = 445'])).not.toBe('');

  const subtitle = env.writeFile('new.srt', 'from Samba');
  const commands = [
    `put ${subtitle} "${HEAT}.en.srt"`,
    `put ${subtitle} "${HEAT}.tmp"`,
    `rename "${HEAT}.tmp" "${HEAT}.fr.srt"`,
    `del "${HEAT}.nfo"`,
    `mkdir "${HEAT_DIRECTORY}/New folder"`,
    `rename "${HEAT_DIRECTORY}/New folder" "${HEAT_DIRECTORY}/extrafanart"`,
    `put ${subtitle} "${HEAT_DIRECTORY}/extrafanart/fanart1.jpg"`,
    `rename "${HEAT_DIRECTORY}" "Movies/Ronin (1998)"`,
    'deltree Shows/Show',
  ];
  const output = await env.runCommand([
    'smbclient',
    '//127.0.0.1/media',
    '-N',
    '-s',
    config,
    '-c',
    commands.join(';'),
  ]);
  expect(output).not.toContain('NT_STATUS');
  expect(await env.runCommand(['sh', '-c', 'cd "$0"; grep -r . | LC_ALL=C sort', env.mountPoint])).toBe(
    [
      'Ronin (1998).en.srt:from Samba',
      'Ronin (1998).fr.srt:from Samba',
      'Ronin (1998).mkv:video',
      'extrafanart/fanart1.jpg:from Samba',
      'poster.jpg:poster',
    ]
      .map((line) => `Movies/Ronin (1998)/${line}`)
      .join('\n'),
  );
});
