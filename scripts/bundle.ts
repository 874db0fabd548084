// Bundles the program into build/: one file per process and worker, and the web application. Node.js takes
// about 1 ms to load each module, which would dominate the run time of a short command.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build, type Plugin } from 'esbuild';

const PROJECT_DIRECTORY = join(import.meta.dirname, '..');
const [SOURCE_DIRECTORY, OUTPUT_DIRECTORY] = [
  join(PROJECT_DIRECTORY, 'src'),
  join(PROJECT_DIRECTORY, 'build'),
];

/** Each bundle has the same relative path as its source file, so relative worker URLs still resolve. */
const ENTRY_POINTS = [
  'cli/main',
  'cli/doctor/source-probe-worker',
  'daemon/indexer-main',
  'daemon/fuse-server-main',
  'fuse/notifier-worker',
  'http/server-worker',
  'http/web-vtt-worker',
  'hashing/threads/digest-worker',
  'hashing/threads/hash-worker',
  'storage/read-worker',
  'scanner/worker/index',
  'analysis/worker/index',
];

/**
 * `dependencies` load from node_modules, and `devDependencies` are inlined. These are inlined too, although
 * dist/ depends on them: short commands need multiformats, and esbuild would not find bencode's default
 * export in what `require` returns.
 */
const INLINED_DEPENDENCIES = ['bencode', 'multiformats'];

const readManifest = (packageDirectory: string) =>
  JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8'));

/** Gives each module the `import.meta.url` that it would have if it were not bundled. */
function createImportMetaUrlPlugin(entryPoint: string): Plugin {
  const setup: Plugin['setup'] = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const relativePath = JSON.stringify(relative(join(SOURCE_DIRECTORY, entryPoint, '..'), path));
      const url = `require('node:url').pathToFileURL(require('node:path').join(__dirname, ${relativePath})).href`;
      return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url), loader: 'ts' };
    });
  return { name: 'own-urls', setup };
}

/** Returns the directories of the packages included in the bundle. */
async function bundleEntryPoint(entryPoint: string): Promise<string[]> {
  const { dependencies, optionalDependencies } = readManifest(PROJECT_DIRECTORY);
  const { metafile } = await build({
    absWorkingDir: PROJECT_DIRECTORY,
    entryPoints: [join(SOURCE_DIRECTORY, `${entryPoint}.ts`)],
    outfile: join(OUTPUT_DIRECTORY, `${entryPoint}.js`),
    bundle: true,
    platform: 'node',
    target: 'node26',
    // Unlike a static `import`, `require` can defer loading a module until it is used.
    format: 'cjs',
    // Reduces parse time at startup. Identifiers are preserved for stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    external: Object.keys({ ...dependencies, ...optionalDependencies }).filter(
      (name) => !INLINED_DEPENDENCIES.includes(name),
    ),
    plugins: [createImportMetaUrlPlugin(entryPoint)],
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
}

function formatLicense(packageDirectory: string): string {
  const { name, version, license } = readManifest(packageDirectory);
  const licenseFiles = readdirSync(packageDirectory).filter((file) => /^licen[cs]e/i.test(file));
  return [
    `== ${name} ${version} (${license})`,
    ...licenseFiles.map((file) => readFileSync(join(packageDirectory, file), 'utf8')),
  ].join('\n\n');
}

await build({
  absWorkingDir: join(SOURCE_DIRECTORY, 'web'),
  entryPoints: ['app.tsx', 'app.css', 'index.html', 'icon.svg'],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: join(OUTPUT_DIRECTORY, 'web'),
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
});
const webPackageDirectories = ['preact', '@noble/hashes'].map((name) => `node_modules/${name}`);
const packageDirectories = new Set([
  ...(await Promise.all(ENTRY_POINTS.map(bundleEntryPoint))).flat(),
  ...webPackageDirectories,
]);
writeFileSync(
  join(OUTPUT_DIRECTORY, 'LICENSES.txt'),
  [...packageDirectories]
    .map((packageDirectory) => formatLicense(join(PROJECT_DIRECTORY, packageDirectory)))
    .join('\n\n'),
);
writeFileSync(join(OUTPUT_DIRECTORY, 'package.json'), '{ "type": "commonjs" }\n');
