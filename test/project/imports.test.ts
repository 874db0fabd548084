import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_DIRECTORY } from '../support/index.ts';

const SOURCE_DIRECTORY = join(PROJECT_DIRECTORY, 'src');
const BASE_LAYERS = ['util', 'contracts', 'model'];

const allowAllExcept =
  (...excluded) =>
  (directory) =>
    !excluded.includes(directory);
const allowOnly =
  (...allowed) =>
  (directory) =>
    [...BASE_LAYERS, ...allowed].includes(directory);

const allowSourceReaders = allowOnly('catalog', 'storage', 'parser', 'hashing', 'linux', 'ipc');
const allowServices = allowAllExcept('views', 'scanner', 'fuse', 'hooks', 'cluster', 'http');

/** In layer order. A directory may import the earlier ones that its rule allows, types included. */
const IMPORT_RULES = {
  util: allowOnly(),
  contracts: allowOnly(),
  model: allowOnly(),
  ipc: allowOnly(),
  linux: allowOnly(),
  hashing: allowOnly('ipc'),
  parser: allowOnly(),
  layout: allowOnly('parser'),
  'index.ts': allowOnly('hashing'),
  'browser.ts': allowOnly('hashing'),
  web: allowOnly('browser.ts', 'parser'),
  config: allowOnly('layout', 'linux'),
  catalog: allowOnly('parser', 'hashing'),
  storage: allowOnly('linux', 'ipc', 'hashing'),
  vfs: allowOnly('catalog', 'storage', 'config', 'ipc', 'hashing'),
  scanner: allowSourceReaders,
  analysis: allowSourceReaders,
  views: allowOnly('catalog', 'layout', 'parser'),
  library: allowOnly('catalog', 'views', 'parser', 'hashing'),
  reports: allowOnly('catalog', 'vfs', 'library', 'parser', 'hashing'),
  fuse: allowOnly('vfs', 'catalog', 'storage', 'linux', 'ipc'),
  providers: allowOnly('catalog', 'library', 'parser', 'storage', 'layout'),
  hooks: allowServices,
  cluster: allowServices,
  http: allowServices,
  indexer: allowAllExcept('fuse'),
  daemon: allowAllExcept(),
  cli: allowAllExcept(),
};
const LAYERS = Object.keys(IMPORT_RULES);

const sourceFiles = globSync('**/*.{ts,tsx}', { cwd: SOURCE_DIRECTORY });
const readSource = (file) => readFileSync(join(SOURCE_DIRECTORY, file), 'utf8');
const getLayer = (file) => file.split('/')[0].replace(/\.js$/, '.ts');

/** Static, dynamic and type imports, and re-exports, as paths relative to src/. */
const listImports = (file) =>
  [...readSource(file).matchAll(/(?:\bfrom |\bimport[ (])'(\.[^']+)'/g)].map(([, path]) =>
    join(dirname(file), path),
  );

function isImportAllowed(importer, imported) {
  const [from, to] = [getLayer(importer), getLayer(imported)];
  return from === to || (LAYERS.indexOf(to) < LAYERS.indexOf(from) && IMPORT_RULES[from](to));
}

test('every directory in src has an import rule', () => {
  expect(new Set(sourceFiles.map(getLayer))).toEqual(new Set(LAYERS));
});

test('imports point one way, type imports included', () => {
  const violations = sourceFiles.flatMap((file) =>
    listImports(file)
      .filter((imported) => !isImportAllowed(file, imported))
      .map((imported) => `${file} -> ${imported}`),
  );
  expect(violations).toEqual([]);
  expect(listImports('catalog/copies.ts')).toContain('model/copy.js');
  expect(isImportAllowed('views/placement.ts', 'library/library.js')).toBe(false);
});

test('SQL is only in the catalog', () => {
  const filesWithSql = sourceFiles.filter((file) =>
    /\b(SELECT .* FROM|INSERT INTO|DELETE FROM|UPDATE \w+ SET)\b/.test(readSource(file)),
  );
  expect(new Set(filesWithSql.map(getLayer))).toEqual(new Set(['catalog']));
});

test('each test directory mirrors a directory in src', () => {
  const testDirectories = new Set(
    globSync('*/**/*.ts', { cwd: join(PROJECT_DIRECTORY, 'test') }).map(getLayer),
  );
  expect(testDirectories.difference(new Set(LAYERS))).toEqual(
    new Set(['fixtures', 'golden', 'project', 'support']),
  );
});
