import { chmodSync } from 'node:fs';
import {
  appendFile,
  link,
  mkdir,
  open,
  readFile,
  rename,
  rm,
  rmdir,
  stat,
  statfs,
  symlink,
  truncate,
  unlink,
  writeFile,
} from 'node:fs/promises';
import { expect, test } from 'vitest';
import { generateBytes, MIB } from '../../support/index.ts';
import { AS_NOBODY } from '../../support/namespaces.ts';
import {
  getOutcome,
  HEAT,
  HEAT_DIRECTORY,
  listNames,
  mountWritable,
  readTree,
} from '../../support/writable-mount.ts';

const FILES = {
  'Heat.1995/Heat.1995.mkv': 'video',
  'Heat.1995/Heat.1995.en.srt': 'original',
  'Heat.1995/poster.jpg': 'poster',
  'Show/Show.S01E01.mkv': 'first',
  'Show/Show.S01E01.en.srt': 'first subtitle',
  'Show/Show.S02E01.mkv': 'second',
  'Show/poster.jpg': 'series poster',
  'a1.mkv': 'unsorted',
  'misc/unrelated.srt': 'no owner',
};

test('a source sidecar is copied on write, keeps its inode, and returns with unset', async () => {
  const { env, getPath } = await mountWritable(FILES, 'cache-size = 0');
  const path = getPath(`${HEAT}.en.srt`);
  await using reader = await open(path);
  const { ino } = await reader.stat();
  await appendFile(path, ', edited');
  expect(await reader.readFile('utf8')).toBe('original, edited');
  await truncate(path, 4);
  expect([await readFile(path, 'utf8'), (await stat(path)).ino]).toEqual(['orig', ino]);

  await rename(getPath(`${HEAT_DIRECTORY}/poster.jpg`), getPath(`${HEAT_DIRECTORY}/fanart.jpg`));
  await unlink(getPath('Unsorted/src/misc/unrelated.srt'));
  expect(await listNames(getPath(HEAT_DIRECTORY))).toEqual([
    'Heat (1995).en.srt',
    'Heat (1995).mkv',
    'fanart.jpg',
  ]);
  await env.runCli('unset', path, `${HEAT_DIRECTORY}/poster.jpg`, 'Unsorted/src/misc/unrelated.srt');
  expect((await env.tryCli('unset', `${HEAT_DIRECTORY}/fanart.jpg`)).stderr).toContain('has no original');
  expect(await readTree(env.mountPoint)).toMatchObject({
    [`${HEAT}.en.srt`]: 'original',
    [`${HEAT_DIRECTORY}/poster.jpg`]: 'poster',
    [`${HEAT_DIRECTORY}/fanart.jpg`]: 'poster',
    'Unsorted/src/misc/unrelated.srt': 'no owner',
  });
});

test('renaming media corrects them, and a rejected operation changes nothing', async () => {
  const { env, getPath } = await mountWritable(FILES);
  const renamePath = (from: string, to: string) => getOutcome(rename(getPath(from), getPath(to)));
  const tree = await readTree(env.mountPoint);
  expect({
    meaningless: await renamePath(`${HEAT}.mkv`, `${HEAT_DIRECTORY}/xyz.mkv`),
    vague: await renamePath('Unsorted/src/a1.mkv', 'Movies/xyz.mkv'),
    extension: await renamePath(`${HEAT}.mkv`, 'Movies/Ronin (1998).txt'),
    category: await renamePath('Movies', 'Ronin (1998)'),
    overMedia: await renamePath('Unsorted/src/a1.mkv', `${HEAT}.mkv`),
    toMedia: await renamePath(`${HEAT}.en.srt`, `${HEAT}.avi`),
    write: await getOutcome(appendFile(getPath(`${HEAT}.mkv`), 'x')),
    truncate: await getOutcome(truncate(getPath(`${HEAT}.mkv`))),
    copy: await getOutcome(writeFile(getPath(`${HEAT_DIRECTORY}/new.mp4.part`), 'x')),
    otherCase: await getOutcome(writeFile(getPath(`${HEAT_DIRECTORY}/Poster.jpg`), 'x')),
    rmdir: await getOutcome(rmdir(getPath(HEAT_DIRECTORY))),
    symlink: await getOutcome(symlink('x', getPath('x'))),
    link: await getOutcome(link(getPath(`${HEAT}.en.srt`), getPath('x'))),
    byId: await getOutcome(mkdir(getPath('.by-id/x'))),
  }).toEqual({
    meaningless: 'EINVAL',
    vague: 'EINVAL',
    extension: 'EINVAL',
    category: 'EINVAL',
    overMedia: 'EEXIST',
    toMedia: 'EPERM',
    write: 'EPERM',
    truncate: 'EPERM',
    copy: 'EPERM',
    otherCase: 'EEXIST',
    rmdir: 'ENOTEMPTY',
    symlink: 'EPERM',
    link: 'EPERM',
    byId: 'EPERM',
  });
  expect(await readTree(env.mountPoint)).toEqual(tree);
  expect(await env.runCli('export')).toBe('');

  await writeFile(getPath('Unsorted/src/a1.de.srt'), 'while unsorted');
  await mkdir(getPath('Movies/Alien (1979)'));
  await writeFile(getPath('Movies/Alien (1979)/poster.jpg'), 'before the video');
  await rename(getPath('Unsorted/src/a1.mkv'), getPath('Movies/Alien (1979)/a1.mkv'));
  expect((await stat(getPath('Movies/Alien (1979)/a1.mkv'))).size).toBe('unsorted'.length);
  await rename(
    getPath('Movies/Alien (1979)/Alien (1979).mkv'),
    getPath('Movies/Alien (1979)/Aliens.1986.mkv'),
  );
  await rename(getPath('Shows/Show/Season 02'), getPath('Shows/Show/Season 03'));
  await rename(getPath('Shows/Show'), getPath('Shows/Lost (2004)'));
  const files = Object.entries(await readTree(env.mountPoint)).filter(
    ([path]) => !/\/$|Heat|Unsorted/.test(path),
  );
  expect(Object.fromEntries(files)).toEqual({
    'Movies/Aliens (1986)/Aliens (1986).mkv': 'unsorted',
    'Movies/Aliens (1986)/Aliens (1986).de.srt': 'while unsorted',
    'Movies/Aliens (1986)/poster.jpg': 'before the video',
    'Shows/Lost (2004)/Season 01/Lost (2004) - S01E01.mkv': 'first',
    'Shows/Lost (2004)/Season 01/Lost (2004) - S01E01.en.srt': 'first subtitle',
    'Shows/Lost (2004)/Season 03/Lost (2004) - S03E01.mkv': 'second',
    'Shows/Lost (2004)/poster.jpg': 'series poster',
  });
  expect(await listNames(getPath('Movies'))).toEqual(['Aliens (1986)', 'Heat (1995)']);
});

test('unset restores a recursively deleted title with its sidecars, in any order of deletion', async () => {
  const { env, getPath } = await mountWritable(FILES);
  await mkdir(getPath(`${HEAT}.trickplay`));
  for (const path of [`${HEAT}.trickplay/0.jpg`, `${HEAT}.en.srt`, `${HEAT}.fr.srt`, 'Shows/Show/tvshow.nfo'])
    await writeFile(getPath(path), path);
  const tree = await readTree(env.mountPoint);
  for (const sortFlags of ['', '-r']) {
    const script = `find "$@" -type f | sort ${sortFlags} | xargs -d '\n' rm && find "$@" -depth -type d -delete`;
    await env.runCommand(['sh', '-c', script, 'sh', getPath(HEAT_DIRECTORY), getPath('Shows/Show')]);
    expect(await listNames(env.mountPoint)).toEqual(['Unsorted']);
    await env.runCli('unset', getPath(HEAT_DIRECTORY), getPath('Shows/Show'));
    expect(await readTree(env.mountPoint)).toEqual(tree);
  }
  await env.runCommand(['rm', '-r', getPath('Movies'), getPath('Shows'), getPath('Unsorted')]);
  expect(await listNames(env.mountPoint)).toEqual([]);
  await env.runCli('unset', 'Movies', 'Shows', 'Unsorted');
  expect(await readTree(env.mountPoint)).toEqual(tree);
});

test('a written file shows in every view under the name that the view uses, and follows relayout', async () => {
  const { env, getPath } = await mountWritable(FILES, '[[views]]\nname = "plex"\npreset = "plex"');
  await writeFile(getPath('Shows/Show/season01-poster.jpg'), 'season');
  expect(await readFile(getPath('Views/plex/Shows/Show/Season 01/Season01.jpg'), 'utf8')).toBe('season');
  await appendFile(getPath(`Views/plex/${HEAT}.en.srt`), ', edited');
  expect(await readFile(getPath(`${HEAT}.en.srt`), 'utf8')).toBe('original, edited');
  await rename(getPath(`Views/plex/${HEAT_DIRECTORY}`), getPath('Views/plex/Movies/Ronin (1998)'));
  expect(await readTree(getPath('Movies'))).toEqual(await readTree(getPath('Views/plex/Movies')));
  expect(await listNames(getPath('Movies'))).toEqual(['Ronin (1998)']);
  await writeFile(getPath('Views/plex/probe.txt'), 'x');
  await rm(getPath('Views/plex/probe.txt'));
  expect(await getOutcome(mkdir(getPath('Views/other')))).toBe('EPERM');
  expect(await getOutcome(rename(getPath('Views/plex'), getPath('Views/other')))).toBe('EPERM');

  await env.runCli('relayout', '--preset', 'plex', '--apply');
  expect(await readFile(getPath('Shows/Show/Season 01/Season01.jpg'), 'utf8')).toBe('season');
});

test('the size limit and the quota reject a write, and the file keeps its saved bytes', async () => {
  const { env, getPath } = await mountWritable(FILES, 'write-quota = "2 MiB"');
  const path = getPath(`${HEAT}.bif`);
  const bytes = generateBytes('index', 1.5 * MIB);
  await writeFile(path, bytes);
  await writeFile(path, bytes);
  expect(await getOutcome(truncate(path, 128 * MIB + 1))).toBe('EFBIG');
  expect(await getOutcome(writeFile(path, Buffer.alloc(3 * MIB)))).toBe('EDQUOT');
  expect((await readFile(path)).equals(bytes)).toBe(true);
  const { bavail, bsize } = await statfs(env.mountPoint);
  expect(bavail * bsize).toBe(0.5 * MIB);
});

test('with --allow-other, only the owner and the members of write-gid write', async () => {
  const { env, getPath } = await mountWritable(FILES, 'allow-other = true\nwrite-gid = 4321');
  chmodSync(env.writeSourceFile('Private.2001.mkv', 'private'), 0o600);
  await env.runCli('scan');
  const asMember = ['setpriv', '--reuid=1234', '--regid=1234', '--groups=4321'];
  const scripts = [
    `echo x > "${HEAT}.fr.srt"`,
    `echo x >> "${HEAT}.en.srt"`,
    `rm -f "${HEAT_DIRECTORY}/poster.jpg"`,
    'mkdir "Movies/Alien (1979)" && mv Unsorted/src/a1.mkv "Movies/Alien (1979)"',
    'rm -rf Shows',
  ];
  const runAs = async (prefix: string[], script: string) =>
    (await env.tryCommand([...prefix, 'sh', '-c', `cd "$0" && ${script}`, env.mountPoint])).stderr;
  const tree = await readTree(env.mountPoint);
  for (const script of scripts) expect(await runAs(AS_NOBODY, script)).toContain('Permission denied');
  expect(await readTree(env.mountPoint)).toEqual(tree);
  for (const script of scripts) expect(await runAs(asMember, script)).toBe('');
  expect(await readFile(getPath(`${HEAT}.en.srt`), 'utf8')).toBe('originalx\n');

  await writeFile(getPath('Movies/Private (2001)/poster.jpg'), 'private poster');
  expect(await runAs(asMember, 'cat "Movies/Private (2001)/poster.jpg"')).toContain('No such file');
});
