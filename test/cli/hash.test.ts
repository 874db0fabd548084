import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planBatches } from '../../src/cli/hash/plan-batches.js';
import { runCommand } from '../../src/cli/hash.js';
import { ALGORITHMS, UsageError } from '../../src/index.js';
import { createTemporaryFile, generateNoise, getCompiledModuleUrl, VECTORS } from '../hashing/fixtures.ts';
import { createTemporaryDirectory, MIB } from '../support/index.ts';

const MAIN_SCRIPT = `import { runCommand } from '${getCompiledModuleUrl('cli/hash.js')}';
  await runCommand(process.argv.slice(2), JSON.parse(process.argv[1]));`;

/** Runs `line` in a shell, which can pass names that are invalid UTF-8. Decodes the output as Latin-1. */
function runShell(directory: string, line: string, options: Parameters<typeof runCommand>[1] = {}) {
  const env = {
    ...process.env,
    MAIN: MAIN_SCRIPT,
    NODE: process.execPath,
    OPTIONS: JSON.stringify(options),
    LC_ALL: 'C',
  };
  const script = `hash_files() { "$NODE" --input-type=module -e "$MAIN" "$OPTIONS" "$@"; }; ${line}`;
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], {
    cwd: directory,
    env,
    encoding: 'latin1',
  });
  return { status, stdout, stderr };
}

function writeSpecialNames(directory: string): string {
  const names = [
    'a b',
    'back\\slash',
    'new\nline',
    'return\r',
    'caf\xc3\xa9',
    'bad\xfe',
    'bad\xff',
    'bad\xef\xbf\xbd',
  ];
  for (const name of names)
    writeFileSync(Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(name, 'latin1')]), name);
  return directory;
}

test('the default algorithm is midhash', () => {
  const midhash = VECTORS.find(({ input }) => input === 'text:hello world')?.midhash;
  const result = runShell(createTemporaryDirectory({ a: 'hello world' }), 'hash_files a');
  expect(result).toEqual({ status: 0, stdout: `${midhash}  a\n`, stderr: '' });
});

test('with one algorithm, the output equals that of sha256sum and passes its check, for any file name', () => {
  const directory = writeSpecialNames(createTemporaryDirectory());
  expect(runShell(directory, 'hash_files *', { algo: 'SHA256' })).toEqual(runShell(directory, 'sha256sum *'));
  const checkResult = runShell(directory, 'hash_files * | sha256sum -c --strict', { algo: 'sha256' });
  expect(checkResult).toMatchObject({ status: 0, stderr: '' });
});

test('with several algorithms, tagged lines are printed in the requested order', () => {
  const directory = writeSpecialNames(createTemporaryDirectory());
  const expected = runShell(directory, 'for f in *; do md5sum --tag "$f"; sha1sum --tag "$f"; done');
  expect(runShell(directory, 'hash_files *', { algo: 'md5, Sha1,md5' })).toEqual(expected);
});

test('output order is preserved for many small files, large files and a missing file', () => {
  const smallFiles = Array.from({ length: 300 }, (_, index) => [`c${index}`, generateNoise(index)]);
  const files = { a: generateNoise(40 * MIB), ...Object.fromEntries(smallFiles), d: generateNoise(33 * MIB) };
  const directory = writeSpecialNames(createTemporaryDirectory(files));
  expect(runShell(directory, 'hash_files a absent *', { algo: 'sha256,sha1' })).toEqual({
    status: 1,
    stdout: runShell(directory, 'for f in a *; do sha256sum --tag "$f"; sha1sum --tag "$f"; done').stdout,
    stderr: 'midfs: absent: no such file or directory\n',
  });
});

test('a FIFO, a directory and a missing file each cause one error line, and other files are still hashed', () => {
  const directory = createTemporaryDirectory({ 'subdir/a': 'hello world' });
  expect(
    runShell(directory, 'mkfifo fifo; hash_files fifo subdir "no\nsuch" subdir/a', { algo: 'crc32' }),
  ).toEqual({
    status: 1,
    stdout: '0d4a1185  subdir/a\n',
    stderr: [
      'midfs: fifo: is a pipe or a device; copy its content to a regular file first\n',
      'midfs: subdir: is a directory; pass the files in it instead\n',
      'midfs: "no\\nsuch": no such file or directory\n',
    ].join(''),
  });
});

test('--json prints one object per line', () => {
  const line = `touch a "$(printf 'b\\377')"; hash_files *`;
  const { stdout } = runShell(createTemporaryDirectory(), line, {
    algo: 'bt2-root,sampled-blake3',
    json: true,
  });
  const records = Buffer.from(stdout, 'latin1').toString().trimEnd().split('\n');
  const emptyFileFields = {
    size: 0,
    hashes: { 'bt2-root': null, 'sampled-blake3': VECTORS[0]?.['sampled-blake3'] },
    hash_version: 1,
  };
  expect(records.map((record) => JSON.parse(record))).toEqual([
    { path: 'a', ...emptyFileFields },
    { path: 'b\uFFFD', pathBase64: 'Yv8=', ...emptyFileFields },
  ]);
});

test.each(['md4', '', 'md5,'])(
  '--algo "%s" is a usage error that lists the valid algorithms',
  async (algo) => {
    await expect(runCommand(['a'], { algo })).rejects.toThrow(UsageError);
    await expect(runCommand(['a'], { algo })).rejects.toThrow(ALGORITHMS.join(', '));
  },
);

test('the pool is used only for large workloads, and digests are split across threads only for the last files', () => {
  const file = createTemporaryFile(generateNoise(20 * MIB));
  const files = Array.from({ length: 5 }, () => file);
  expect(planBatches(files, ['midhash'], 2).shouldUsePool).toBe(false);
  expect(planBatches(files, ['md5'], 1).shouldUsePool).toBe(false);
  const { shouldUsePool, batches } = planBatches(files, ['md5', 'sha1'], 2);
  expect(shouldUsePool).toBe(true);
  expect(batches.map(({ threads }) => threads)).toEqual([1, 1, 1, 2, 2]);
});
