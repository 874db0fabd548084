// Tests of whole source trees. They scan in this process with the compiled modules, as indexer.ts does.
import { copyFileSync, linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { loadSettings } from '../../dist/config/load-settings.js';
import { scanSources } from '../../dist/indexer/commands/scan.js';
import { Indexer } from '../../dist/indexer/indexer.js';
import { iterateListedFiles } from '../../dist/reports/file-listing.js';
import { toBytePath } from '../../dist/util/byte-path.js';
import {
  createEnvironment,
  type FileContent,
  generateTaggedAudio,
  markSettled,
  type TestEnvironment,
} from './index.ts';

/** A file's only virtual path, all of its virtual paths in order, or null if it must not be listed. */
type ExpectedPaths = string | RegExp | (string | RegExp)[] | null;

interface FileSpec {
  expected: ExpectedPaths;
  content?: FileContent;
  /** Makes the file real audio with these tags. */
  tags?: Record<string, string | number>;
  /** These three name another file of the collection. */
  copyOf?: string;
  hardLinkTo?: string;
  symlinkTo?: string;
}

/** The first component of each path is its source. Sources are scanned in order of first appearance. */
export type Collection = Record<string, ExpectedPaths | FileSpec>;

const toFileSpec = (value: Collection[string]): FileSpec =>
  Object.hasOwn(value ?? {}, 'expected') ? (value as FileSpec) : { expected: value as ExpectedPaths };

export async function writeCollection(env: TestEnvironment, collection: Collection): Promise<void> {
  for (const [path, value] of Object.entries(collection)) {
    const { content, tags, copyOf, hardLinkTo, symlinkTo } = toFileSpec(value);
    const filePath = env.resolvePath(path);
    mkdirSync(dirname(filePath), { recursive: true });
    if (symlinkTo) symlinkSync(env.resolvePath(symlinkTo), filePath);
    else if (hardLinkTo) linkSync(env.resolvePath(hardLinkTo), filePath);
    else if (copyOf) copyFileSync(env.resolvePath(copyOf), filePath);
    else env.writeFile(path, tags ? await generateTaggedAudio(path.split('.').at(-1), tags) : content);
    if (copyOf) markSettled(filePath);
  }
}

/** Does what `midfs scan --full SOURCES` and `midfs ls --json` do. `config` is TOML. */
export async function scanAndListFiles(env: TestEnvironment, sourceNames: string[], config = '') {
  const settings = await loadSettings(
    { state: env.createDirectory('state/midfs'), config: env.writeConfig(`probe = false\n${config}`) },
    { sources: sourceNames.map((name) => toBytePath(env.resolvePath(name))) },
  );
  const indexer = await Indexer.open(settings, {
    onFatalError(error): never {
      throw error;
    },
  });
  try {
    await scanSources(
      indexer,
      { sources: settings.sources, layout: settings.layout, overrides: {}, fullHash: 'auto' },
      { report() {}, signal: new AbortController().signal },
    );
    return [...iterateListedFiles(indexer.catalog)];
  } finally {
    indexer.close();
  }
}

/** Declares a test that scans `collection` and compares the virtual paths of each of its files. */
export function testCollection(name: string, collection: Collection, config = ''): void {
  test(name, async () => {
    const env = createEnvironment();
    await writeCollection(env, collection);
    const sourceNames = new Set(Object.keys(collection).map((path) => path.split('/')[0]));
    const files = await scanAndListFiles(env, [...sourceNames], config);
    const actual = {};
    const expected = {};
    for (const [path, value] of Object.entries(collection)) {
      actual[path] = files
        .filter(({ copies }) => copies.includes(env.resolvePath(path)))
        .map(({ path }) => path);
      expected[path] = [toFileSpec(value).expected ?? []]
        .flat()
        .map((pattern) => (pattern instanceof RegExp ? expect.stringMatching(pattern) : pattern));
    }
    expect(actual).toEqual(expected);
  });
}
