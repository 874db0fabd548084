import { onTestFinished } from 'vitest';
import { loadSettings } from '../../dist/config/load-settings.js';
import { executeCommand } from '../../dist/indexer/commands/index.js';
import { Indexer } from '../../dist/indexer/indexer.js';
import { getFileInfoByCopy } from '../../dist/reports/file-info.js';
import { iterateListedFiles } from '../../dist/reports/file-listing.js';
import { ROOT_PATH, toBytePath } from '../../dist/util/byte-path.js';
import { FakeProviders, type FakeWork, TMDB_KEY } from './fake-providers.ts';
import { createEnvironment, disposeAfterTest, type FileSet } from './index.ts';

interface MetadataOptions {
  providers?: string[];
  /** TOML before and after the keys of `[metadata]`. */
  topLevelConfig?: string;
  metadataConfig?: string;
}

/** Returns an environment whose config points every provider at a fake that has `works`. */
export async function createMetadataEnvironment(
  works: FakeWork[],
  files: FileSet,
  options: MetadataOptions = {},
) {
  const env = createEnvironment(files);
  const fake = disposeAfterTest(await new FakeProviders(structuredClone(works)).start());
  const keyFile = env.writeFile('tmdb.key', `${TMDB_KEY}\r\n`);
  const writeConfig = (overrides: MetadataOptions = {}) => {
    const {
      providers = ['tmdb'],
      topLevelConfig = 'probe = false',
      metadataConfig = '',
    } = { ...options, ...overrides };
    env.writeConfig(
      `settle = 0\n${topLevelConfig}\n${fake.buildConfig(providers, keyFile)}${metadataConfig}`,
    );
  };
  writeConfig();
  return { env, fake, keyFile, writeConfig };
}

/** Also opens an indexer in this process, which executes commands as the CLI does without a daemon. */
export async function openMetadataLibrary(...args: Parameters<typeof createMetadataEnvironment>) {
  const environment = await createMetadataEnvironment(...args);
  const { env } = environment;
  const openIndexer = async () => {
    const flags = { state: env.createDirectory('state/midfs'), config: env.configFile };
    return Indexer.open(await loadSettings(flags, { sources: [toBytePath(env.sourceDirectory)] }), {
      onFatalError(error): never {
        throw error;
      },
    });
  };
  let indexer = await openIndexer();
  onTestFinished(() => indexer.close());
  const runCommand = (command: string, input: object) =>
    executeCommand(indexer, { command, input }, { report() {}, signal: new AbortController().signal });
  const listCopies = (prefix: string) =>
    indexer.catalog.copies
      .listInSubtree(indexer.catalog.directories.findByPath(1, ROOT_PATH)?.id ?? 0)
      .filter(({ path }) => path.startsWith(toBytePath(prefix)));
  const listFiles = () => [...iterateListedFiles(indexer.catalog)];
  return {
    ...environment,
    runCommand,
    getIndexer: () => indexer,
    /** Reads the config again, and forgets all that is only in memory. */
    async restartIndexer() {
      indexer.close();
      indexer = await openIndexer();
    },
    scanSource: ({ isFull = true } = {}) =>
      runCommand('scanSources', {
        sources: indexer.settings.sources,
        layout: indexer.settings.layout,
        overrides: {},
        fullHash: isFull ? 'auto' : 'never',
      }),
    /** `prefix` selects files by their path in the source. */
    runOnFiles: (command: string, prefix: string, input: object = {}) =>
      runCommand(command, { copyIds: listCopies(prefix).map(({ id }) => id), ...input }),
    getInfo: (prefix: string) =>
      listCopies(prefix).map((copy) => getFileInfoByCopy(indexer.catalog, copy))[0],
    /** Returns the library path of each source file. */
    getPaths: () =>
      Object.fromEntries(
        listFiles().flatMap(({ path, copies }) =>
          copies.map((copy) => [copy.slice(env.sourceDirectory.length + 1), path]),
        ),
      ),
  };
}
