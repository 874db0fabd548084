import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, it } from 'vitest';
import { MIGRATIONS } from '../../src/catalog/migrations/index.js';
import { openWritableDatabase } from '../../src/catalog/open.js';
import { program } from '../../src/cli/program.js';
import { createEnvironment, createScannedEnvironment } from '../support/index.ts';

const matchErrorResult = (status: number, message: RegExp) => ({
  status,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^midfs: [^\\n]*${message.source}[^\\n]*\\n$`)),
});

async function createCatalog() {
  const env = await createScannedEnvironment(['Heat.1995.mkv']);
  return { env, catalogPath: join(env.stateDirectory, 'catalog.db') };
}

describe('the command line', () => {
  it.each([
    [[]],
    [['nonsense']],
    [['ls', '--nonsense']],
    [['scan', '--settle', 'soon']],
    [['mount']],
    [['scan']],
    [['serve']],
    [['hash']],
  ])('exits with status 2 on the usage error %j', async (args) => {
    expect(await createEnvironment().tryCli(...args)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.not.stringMatching(/\n\s+at /),
    });
  });

  it.each(program.commands.map((command) => [command.name(), command] as const))(
    'includes an example in the help for %s',
    (name, command) => {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      expect(help).toMatch(new RegExp(`Examples:\\n.*midfs ${name}`));
    },
  );

  it('rejects a source that is missing or not a directory, and registers no source', async () => {
    const env = createEnvironment(['Heat.1995.mkv']);
    expect(await env.tryCli('scan', 'src', 'typo')).toEqual(
      matchErrorResult(1, /typo does not exist; check the path/),
    );
    expect(await env.tryCli('mount', 'src/Heat.1995.mkv', 'mnt')).toEqual(
      matchErrorResult(1, /is not a directory/),
    );
    expect((await env.getStatus()).sources).toEqual([]);
  });

  it('does not create the state directory for a read-only command', async () => {
    const env = createEnvironment();
    expect([await env.runCli('ls'), (await env.getStatus()).files, existsSync(env.stateDirectory)]).toEqual([
      '',
      0,
      false,
    ]);
  });

  it('escapes control characters in its output', async () => {
    const env = createEnvironment(['\x1b[2Jclip\n.mkv']);
    await env.scanSource();
    expect(await env.runCli('info', 'Unsorted')).not.toContain('\x1b');
  });

  it('exits without an error when its output pipe is closed', async () => {
    const script = `yes Heat.1995.mkv | head -100000 | "$@" parse | head -1`;
    const env = createEnvironment();
    expect(await env.tryCommand(['sh', '-c', script, 'sh', ...env.buildCliCommand()])).toMatchObject({
      status: 0,
      stderr: '',
    });
  });

  it('draws a progress bar only on a terminal', async () => {
    const env = createEnvironment(['Heat.1995.mkv']);
    const commandLine = env
      .buildCliCommand('scan', env.sourceDirectory)
      .map((arg) => `"${arg}"`)
      .join(' ');
    const { stdout } = await env.tryCommand(['script', '-qec', commandLine, '/dev/null']);
    expect(stdout).toContain('░');
    expect((await env.tryCli('scan')).stderr).toBe('');
  });

  it('runs concurrent commands without a daemon', async () => {
    const env = createEnvironment(['a.mkv', 'b.mkv', 'c.mkv']);
    await env.scanSource();
    await Promise.all([
      env.scanSource('--full'),
      ...['a', 'b', 'c'].map((name) => env.runCli('set', `src/${name}.mkv`, 'year=2000')),
    ]);
    expect(await env.listPaths()).toEqual(
      ['A', 'B', 'C'].map((name) => `Movies/${name} (2000)/${name} (2000).mkv`),
    );
  });
});

describe('a catalog', () => {
  it('stores and returns a modification time above 2^53 microseconds', async () => {
    const env = createEnvironment();
    const mtime = new Date('2400-01-01T00:00:00Z');
    env.writeSourceFile('Heat.1995.mkv', 'content', mtime);
    await env.scanSource('--settle', '0', '--full');
    await env.scanSource('--settle', '0');
    expect(await env.listPaths()).toEqual(['Movies/Heat (1995)/Heat (1995).mkv']);
    expect(await env.runCli('checksums')).toContain('Heat');
    expect(await env.runCli('info', env.resolveSourcePath('Heat.1995.mkv'))).toContain('Heat (1995).mkv');
  });

  it.each(['ls', 'scan', 'mount'])('that is corrupt is not modified by %s', async (command) => {
    const { env, catalogPath } = await createCatalog();
    writeFileSync(catalogPath, 'not a database, but long enough to have a header'.repeat(9));
    const before = readFileSync(catalogPath);
    expect(await env.tryCli(command, ...(command === 'mount' ? ['mnt'] : []))).toEqual(
      matchErrorResult(1, /is damaged; move it aside/),
    );
    expect(readFileSync(catalogPath)).toEqual(before);
  });

  it('that is corrupt after its header causes the same error', async () => {
    const { env, catalogPath } = await createCatalog();
    writeFileSync(catalogPath, readFileSync(catalogPath).fill(0xa5, 8192));
    for (const command of ['ls', 'scan', 'status'])
      expect(await env.tryCli(command)).toEqual(matchErrorResult(1, /is damaged/));
  });

  it('from a newer release is rejected', async () => {
    const { env, catalogPath } = await createCatalog();
    using database = new DatabaseSync(catalogPath);
    database.exec('PRAGMA user_version = 999');
    for (const command of ['ls', 'scan'])
      expect(await env.tryCli(command)).toEqual(matchErrorResult(1, /newer midfs; upgrade/));
  });

  it('that another program has locked is rejected', async () => {
    const { env, catalogPath } = await createCatalog();
    using database = new DatabaseSync(catalogPath);
    database.exec('BEGIN IMMEDIATE');
    expect(await env.tryCli('scan')).toEqual(matchErrorResult(1, /locked by another program/));
  });

  it('is backed up before a migration, and the migration is atomic', async () => {
    const { catalogPath } = await createCatalog();
    const readSchemaVersion = (path: string) =>
      new DatabaseSync(path, { readOnly: true }).prepare('PRAGMA user_version').get().user_version;
    const version = readSchemaVersion(catalogPath);
    const migrateWith = (sql: string) =>
      openWritableDatabase(catalogPath, [...MIGRATIONS, (database) => database.exec(sql)]).close();
    expect(() => migrateWith('CREATE TABLE more (x); nonsense')).toThrow('syntax error');
    expect(readSchemaVersion(catalogPath)).toBe(version);
    migrateWith('CREATE TABLE more (x)');
    expect(readSchemaVersion(catalogPath)).toBe(version + 1);
    expect(readSchemaVersion(`${catalogPath}.v${version}.backup`)).toBe(version);
  });
});
