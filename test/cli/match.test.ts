import { expect, it } from 'vitest';
import { runLibtorrent, runMktorrent } from '../hashing/torrent-tools.ts';
import { createEnvironment, flipByte, generateBytes } from '../support/index.ts';

const RELEASE_FILES = {
  'a.mkv': generateBytes('a', 200_001),
  'b.mkv': generateBytes('b', 300_002),
  'c.mkv': generateBytes('c', 400_003),
};

it.each(['mktorrent', 'v1', 'v2', 'hybrid'])(
  'matches renamed files against a %s torrent, but not a file with a flipped byte',
  async (generator) => {
    const env = createEnvironment({
      'Heat.1995.mkv': RELEASE_FILES['a.mkv'],
      'flipped.mkv': flipByte(RELEASE_FILES['b.mkv'], 150_000),
      'same size.mkv': generateBytes('x', 400_003),
    });
    const releaseDirectory = env.createDirectory('Release', RELEASE_FILES);
    const torrent =
      generator === 'mktorrent' ? runMktorrent(releaseDirectory) : runLibtorrent(releaseDirectory, generator);
    await env.scanSource();
    const matches = await env.runCliJson('match', env.writeFile('Release.torrent', torrent));
    expect(Object.fromEntries(matches.map(({ path, status, source }) => [path, [status, source]]))).toEqual({
      'Release/a.mkv': ['certain', env.resolveSourcePath('Heat.1995.mkv')],
      'Release/b.mkv':
        generator === 'v2' ? ['unknown', null] : ['partial', env.resolveSourcePath('flipped.mkv')],
      'Release/c.mkv': ['unknown', null],
    });
  },
);

it('rejects a file that is not a torrent with a one-line error', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  expect(await env.tryCli('match', env.resolveSourcePath('Heat.1995.mkv'))).toEqual({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^midfs: .*torrent.*\n$/),
  });
});
