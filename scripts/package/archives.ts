import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIRECTORY } from './prefix.ts';

const runProgram = (program: string, ...args: string[]) =>
  execFileSync(program, args, { encoding: 'utf8' }).trim();

/** Whatever the builder's umask, everybody may read the installed files, and only root may change them. */
const normalizeModes = (directory: string) => runProgram('chmod', '-R', 'u+w,go-w,a+rX,a-s', directory);

/** `root` holds the prefix, as `usr`. Returns the archive's path. */
export function buildTarball(root: string, outputDirectory: string, version: string): string {
  const name = `midfs-${version}-linux-${process.arch}`;
  const file = join(outputDirectory, `${name}.tar.gz`);
  normalizeModes(root);
  runProgram(
    'tar',
    '-czf',
    file,
    '--owner=0',
    '--group=0',
    `--transform=s/^usr/${name}/S`,
    '-C',
    root,
    'usr',
  );
  return file;
}

/** `root` holds the prefix, as `usr`. Returns the package's path. */
export function buildDebianPackage(root: string, outputDirectory: string, version: string): string {
  // In Debian, a tilde marks a pre-release.
  const debianVersion = version.replace('-', '~');
  const architecture = runProgram('dpkg', '--print-architecture');
  const fields = {
    Package: 'midfs',
    Version: debianVersion,
    Architecture: architecture,
    Maintainer: `${process.env.DEBFULLNAME ?? 'midfs'} <${process.env.DEBEMAIL ?? 'root@localhost'}>`,
    'Installed-Size': Number.parseInt(runProgram('du', '-sk', root), 10),
    // The libraries that the official Node.js binaries link to.
    Depends: 'libc6 (>= 2.28), libstdc++6, libgcc-s1, libatomic1, passwd',
    Recommends: 'fuse3',
    Suggests: 'ffmpeg',
    Section: 'otherosfs',
    Priority: 'optional',
    Description: `file system that shows media directories as one organized library\n It includes Node.js ${process.versions.node}.`,
  };
  cpSync(join(PROJECT_DIRECTORY, 'packaging/debian'), join(root, 'DEBIAN'), { recursive: true });
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}\n`);
  writeFileSync(join(root, 'DEBIAN/control'), lines.join(''));
  normalizeModes(root);
  const file = join(outputDirectory, `midfs_${debianVersion}_${architecture}.deb`);
  runProgram('dpkg-deb', '--root-owner-group', '-Zgzip', '-z6', '--build', root, file);
  return file;
}
