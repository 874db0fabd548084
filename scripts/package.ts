// `npm run package [-- --output DIRECTORY]` builds a tarball and a Debian package that
// include the running Node.js.
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildDebianPackage, buildTarball } from './package/archives.ts';
import { generateManPage } from './package/man-page.ts';
import { listRuntimeDependencies, PROJECT_DIRECTORY, writePrefix } from './package/prefix.ts';

/** The official archives have the license beside `bin`. For a binary without one, there is that of Node.js 26.10. */
const LICENSE_FILES = [
  join(process.execPath, '../../LICENSE'),
  join(PROJECT_DIRECTORY, 'packaging/LICENSE.node'),
];

const isNodeLicense = (file: string) =>
  existsSync(file) && readFileSync(file, 'utf8').startsWith('Node.js is licensed');

const { values } = parseArgs({
  options: {
    output: { type: 'string', default: join(PROJECT_DIRECTORY, 'release') },
  },
});
if (
  Object.entries(process.config.variables).some(
    ([name, value]) => /^node_shared/.test(name) && value === true,
  )
)
  throw new Error(`${process.execPath} needs its own shared libraries; use a binary from https://nodejs.org`);

const { program } = await import(join(PROJECT_DIRECTORY, 'dist/cli/program.js'));
using root = mkdtempDisposableSync(join(tmpdir(), 'midfs-package-'));
writePrefix(join(root.path, 'usr'), {
  runtimeFile: process.execPath,
  runtimeLicenseFile: LICENSE_FILES.find(isNodeLicense) as string,
  manPage: generateManPage(program),
  dependencies: listRuntimeDependencies(),
});
mkdirSync(values.output, { recursive: true });
for (const buildArchive of [buildTarball, buildDebianPackage])
  console.log(buildArchive(root.path, values.output, program.version()));
