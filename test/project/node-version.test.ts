import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };

const PROJECT_DIRECTORY = join(import.meta.dirname, '../..');
const MIN_NODE_MAJOR = Number(/^>=(\d+)$/.exec(manifest.engines.node)[1]);

/** Runs a command in an unbuilt copy of the entry points, with `process.versions.node` set to `version`. */
function runWithNodeVersion(version: string, [program, ...args]: string[]) {
  const directory = mkdtempSync(join(tmpdir(), 'midfs-node-version-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const name of ['bin', 'scripts', 'package.json', 'test/debian-packages.txt'])
    cpSync(join(PROJECT_DIRECTORY, name), join(directory, name), { recursive: true });
  const preloadPath = join(directory, 'preload.cjs');
  writeFileSync(preloadPath, `Object.defineProperty(process.versions, 'node', { value: '${version}' });`);
  const env = { ...process.env, NODE_OPTIONS: `--require "${preloadPath}"` };
  const result = spawnSync(program, args, { cwd: directory, env, encoding: 'utf8', timeout: 30_000 });
  return { ...result, fileNames: readdirSync(directory) };
}

it.each([
  'bin/midfs.js --version',
  'npm --silent start',
  'npm --silent test',
  'npm --silent run bench',
  'npm --silent run prepare',
])('`%s` rejects an older Node with one line, before installing anything', (command) => {
  const version = `${MIN_NODE_MAJOR - 1}.9.0`;
  const { status, stdout, stderr, fileNames } = runWithNodeVersion(version, command.split(' '));
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(
    new RegExp(`^midfs: Node.js ${MIN_NODE_MAJOR} or later is required, but .+ is ${version}; .+\\n$`),
  );
  expect(fileNames).not.toContain('node_modules');
});

it.each([`${MIN_NODE_MAJOR}.0.0`, '100.0.0'])('accepts Node %s', (version) => {
  const result = runWithNodeVersion(version, [process.execPath, 'bin/check-node-version.js']);
  expect(result).toMatchObject({ status: 0, stderr: '' });
});
