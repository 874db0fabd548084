import { globSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildDebianPackage, buildTarball } from '../../scripts/package/archives.ts';
import { generateManPage } from '../../scripts/package/man-page.ts';
import { listRuntimeDependencies, writePrefix } from '../../scripts/package/prefix.ts';
import { program } from '../../src/cli/program.ts';
import { createEnvironment, PROJECT_DIRECTORY } from '../support/index.ts';

test('the man page has every command, flag and example', () => {
  const page = generateManPage(program).replaceAll('\\-', '-');
  for (const command of program.commands) {
    const [, section] = page.split(new RegExp(`^\\.SS "${command.name()}[ "]`, 'm'));
    for (const text of [...command.options.map(({ flags }) => flags), `.EX\n  midfs ${command.name()}`])
      expect(section.split('\n.SS')[0]).toContain(text);
  }
});

test('the packages get each dependency of the program, and no build tool', () => {
  const { dependencies } = JSON.parse(readFileSync(`${PROJECT_DIRECTORY}/package.json`, 'utf8'));
  const names = listRuntimeDependencies().map((path) => path.replace('node_modules/', ''));
  expect(Object.keys(dependencies).filter((name) => !names.includes(name))).toEqual(['@types/node']);
  expect(names.filter((name) => /^(vitest|esbuild|typescript)$/.test(name))).toEqual([]);
});

// A script stands in for Node.js, and the dependencies are left out, since compressing them takes half a minute.
test('the tarball and the Debian package hold the same working installation', async () => {
  const env = createEnvironment();
  const runtimeFile = env.writeFile('node', `#!/bin/sh\nexec "${process.execPath}" "$@"\n`);
  await env.runCommand(['chmod', '+x', runtimeFile]);
  symlinkSync(`${PROJECT_DIRECTORY}/node_modules`, env.resolvePath('node_modules'));
  const root = env.createDirectory('root');
  writePrefix(`${root}/usr`, {
    runtimeFile,
    runtimeLicenseFile: env.writeFile('LICENSE', 'terms'),
    manPage: 'page',
    dependencies: [],
  });
  const tarball = buildTarball(root, env.rootDirectory, '1.0.0-rc.1');
  const debianPackage = buildDebianPackage(root, env.rootDirectory, '1.0.0-rc.1');

  const prefix = env.resolvePath('a prefix');
  mkdirSync(prefix);
  await env.runCommand(['tar', '-xf', tarball, '--strip-components=1', '-C', prefix]);
  await env.runCommand(['dpkg-deb', '--extract', debianPackage, 'unpacked']);
  await env.runCommand(['diff', '-r', '--no-dereference', prefix, 'unpacked/usr']);
  expect(await env.runCommand(['dpkg-deb', '--field', debianPackage, 'Version'])).toBe('1.0.0~rc.1');
  expect(await env.runCommand([`${prefix}/bin/midfs`, '--version'])).toBe(program.version());
  expect((await env.tryCommand([`${prefix}/sbin/mount.fuse.midfs`])).stderr).toContain('usage: mount.midfs');
  expect(
    globSync('**/{midfs.service,*.gz,LICENSE.node,*completions*/*midfs*}', { cwd: prefix }).sort(),
  ).toEqual([
    'lib/systemd/system/midfs.service',
    'lib/systemd/user/midfs.service',
    'share/bash-completion/completions/midfs',
    'share/doc/midfs/LICENSE.node',
    'share/fish/vendor_completions.d/midfs.fish',
    'share/man/man1/midfs.1.gz',
    'share/man/man8/mount.midfs.8.gz',
    'share/zsh/vendor-completions/_midfs',
  ]);
});
