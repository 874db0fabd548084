import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createEnvironment } from '../support/index.ts';

const PRESS_TAB = join(import.meta.dirname, 'press-tab.py');

const EXPECTED_COMPLETIONS = {
  'midfs dup': 'duplicates',
  'midfs --sta': '--state',
  'midfs --state mount doc': '--state mount doctor',
  'midfs mount --allow': 'mount --allow-other',
  'midfs mount --preset jel': 'mount --preset jellyfin',
  'midfs scan --full-hash=nev': 'scan --full-hash=never',
  'midfs status --js': 'status --json',
  'midfs status --allow': 'status --allow',
  'midfs status --config fil': 'status --config film.mkv',
  'midfs status fil': 'status fil',
  'midfs hash --json fil': 'hash --json film.mkv',
  'midfs completion fi': 'completion fish',
  'midfs help veri': 'help verify',
};

const SHELLS = {
  bash: ['source ./script', 'bash', '--norc'],
  zsh: ['autoload compinit; compinit -D -u; source ./script', 'zsh', '-f'],
  fish: ['set fish_autosuggestion_enabled 0; source ./script', 'fish', '--no-config'],
};

test.each(Object.entries(SHELLS))(
  'Tab completes commands, flags, choices and paths in %s',
  async (shell, shellArgs) => {
    const env = createEnvironment();
    env.writeFile('script', await env.runCli('completion', shell));
    env.writeFile('film.mkv');
    env.writeFile('bin/midfs', '#!/bin/sh\necho "<$*>"\n');
    chmodSync(env.resolvePath('bin/midfs'), 0o755);
    const { stdout, stderr } = await env.tryCommand(['python3', PRESS_TAB, ...shellArgs], {
      input: Object.keys(EXPECTED_COMPLETIONS).join('\n'),

      env: { TERM: 'vt100', PATH: `${env.rootDirectory}/bin:${process.env.PATH}` },
    });
    expect(stdout.trimEnd().replace(/=$/gm, '').split('\n'), stderr).toEqual(
      Object.values(EXPECTED_COMPLETIONS),
    );
  },
);

test('an unsupported shell is a usage error', async () => {
  const { status, stderr } = await createEnvironment().tryCli('completion', 'csh');
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('bash, zsh, fish') });
});
