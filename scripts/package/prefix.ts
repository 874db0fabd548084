// The installed files, relative to a prefix: /usr for the Debian package, and any directory for the tarball.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';

export const PROJECT_DIRECTORY = join(import.meta.dirname, '../..');

/** Paths in the project, by installed path. */
const PROJECT_FILES = {
  'lib/midfs/bin': 'bin',
  'lib/midfs/build': 'build',
  'lib/midfs/package.json': 'package.json',
  'lib/midfs/midfs': 'packaging/launcher.sh',
  'lib/midfs/mount.midfs': 'packaging/launcher.sh',
  'lib/systemd/system/midfs.service': 'systemd/midfs.service',
  'lib/systemd/system/midfs-verify.service': 'systemd/midfs-verify.service',
  'lib/systemd/system/midfs-verify.timer': 'systemd/midfs-verify.timer',
  'lib/systemd/user/midfs.service': 'systemd/user/midfs.service',
  'lib/sysusers.d/midfs.conf': 'systemd/midfs.sysusers',
  'share/midfs/config.toml': 'systemd/config.toml',
  'share/doc/midfs/docs': 'docs',
  'share/doc/midfs/README.md': 'README.md',
  'share/doc/midfs/CHANGELOG.md': 'CHANGELOG.md',
  'share/doc/midfs/copyright': 'LICENSE',
};
const LINK_TARGETS = {
  'bin/midfs': 'lib/midfs/midfs',
  'sbin/mount.midfs': 'lib/midfs/mount.midfs',
  'sbin/mount.fuse.midfs': 'lib/midfs/mount.midfs',
};
const COMPLETION_PATHS = {
  bash: 'share/bash-completion/completions/midfs',
  zsh: 'share/zsh/vendor-completions/_midfs',
  fish: 'share/fish/vendor_completions.d/midfs.fish',
};

export interface PrefixContent {
  runtimeFile: string;
  runtimeLicenseFile: string;
  manPage: string;
  /** Directories in the project, such as `node_modules/koffi`. */
  dependencies: string[];
}

/** Returns the installed packages that the program can load. */
export function listRuntimeDependencies(): string[] {
  const lockFile = readFileSync(join(PROJECT_DIRECTORY, 'package-lock.json'), 'utf8');
  const packages: Record<string, { dev?: boolean; optional?: boolean }> = JSON.parse(lockFile).packages;
  return Object.entries(packages)
    .filter(([path, { dev }]) => path !== '' && !dev && !path.includes('/@types/'))
    .filter(([path, { optional }]) => !optional || existsSync(join(PROJECT_DIRECTORY, path)))
    .map(([path]) => path);
}

export function writePrefix(
  prefix: string,
  { runtimeFile, runtimeLicenseFile, manPage, dependencies }: PrefixContent,
): void {
  const preparePath = (path: string) => {
    mkdirSync(dirname(join(prefix, path)), { recursive: true });
    return join(prefix, path);
  };
  const copyPath = (source: string, path: string) =>
    cpSync(realpathSync(source), preparePath(path), { recursive: true, verbatimSymlinks: true });

  for (const [path, source] of Object.entries(PROJECT_FILES)) copyPath(join(PROJECT_DIRECTORY, source), path);
  for (const path of dependencies) copyPath(join(PROJECT_DIRECTORY, path), `lib/midfs/${path}`);
  copyPath(runtimeFile, 'lib/midfs/node');
  copyPath(runtimeLicenseFile, 'share/doc/midfs/LICENSE.node');
  for (const [path, target] of Object.entries(LINK_TARGETS))
    symlinkSync(relative(dirname(path), target), preparePath(path));

  const helperManPage = readFileSync(join(PROJECT_DIRECTORY, 'packaging/mount.midfs.8'));
  writeFileSync(preparePath('share/man/man1/midfs.1.gz'), gzipSync(manPage));
  writeFileSync(preparePath('share/man/man8/mount.midfs.8.gz'), gzipSync(helperManPage));
  for (const [shell, path] of Object.entries(COMPLETION_PATHS))
    writeFileSync(preparePath(path), execFileSync(join(prefix, 'bin/midfs'), ['completion', shell]));
}
