// Imports the compiled modules, because the worker threads that they start cannot load src/.
import { mkdirSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { onTestFinished } from 'vitest';
import { loadSettings } from '../../dist/config/load-settings.js';
import { getCatalogPath } from '../../dist/config/state-directory.js';
import { scanSources } from '../../dist/indexer/commands/scan.js';
import { acceptCorruptedCopies, verifyCopies } from '../../dist/indexer/commands/verify.js';
import { Indexer } from '../../dist/indexer/indexer.js';
import { getDisplayPath } from '../../dist/model/copy.js';
import type { TestEnvironment } from './environment.ts';
import { readStoredFiles } from './stored-tree.ts';

export const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

/** Runs the commands in this process, with a settle time of 0. Scans `sources` before it returns. */
export async function openLibrary(env: TestEnvironment, sources = [env.sourceDirectory]) {
  mkdirSync(env.stateDirectory, { recursive: true });
  const settings = await loadSettings({ state: env.stateDirectory, config: '/dev/null' }, { sources });
  settings.analysis.probe = false;
  settings.scan.settleSeconds = 0;
  const indexer = await Indexer.open(settings, {
    onFatalError(error): never {
      throw error;
    },
  });
  onTestFinished(() => indexer.close());
  const { catalog } = indexer;
  const callContext = { report() {}, signal: new AbortController().signal };
  const getInodes = () =>
    Object.fromEntries(
      Object.entries(readStoredFiles(env.stateDirectory)).map(([path, { inode }]) => [path, inode]),
    );
  const runScan = async (fullHash: 'auto' | 'never') => {
    await scanSources(indexer, { sources: [], overrides: {}, fullHash }, callContext);
    return getInodes();
  };
  const runSql = (statement: string) => {
    using database = new DatabaseSync(getCatalogPath(env.stateDirectory));
    return database.prepare(statement).all();
  };
  const getCopy = (path: string) => {
    const copies = catalog.sources
      .listActive()
      .flatMap(({ id }) => [...catalog.copies.iteratePresentInSource(id)]);
    const copy = copies.find((candidate) => getDisplayPath(candidate) === env.resolveSourcePath(path));
    if (!copy) throw new Error(`the catalog has no copy at ${path}`);
    return copy;
  };
  const selectSources = async (roots: string[]) => {
    const selected = settings.sources.filter(({ root }) => roots.includes(root));
    await indexer.registerSources(selected, { exclusive: true });
    return runScan('never');
  };
  await selectSources(sources);
  return {
    indexer,
    getCopy,
    /** Returns the inode of each listed file, by path, as do the methods that scan. */
    getInodes,
    scanSources: () => runScan('never'),
    hashSources: () => runScan('auto'),
    /** Hides all other sources, as a daemon does, and scans. */
    selectSources,
    runSql,
    countCorrections: () => runSql('SELECT id FROM corrections').length,
    correctAsHeat: (path: string) =>
      indexer.library.setCorrections([getCopy(path).id], { title: 'Heat', year: '1995' }),
    acceptCorruptedCopies: () => acceptCorruptedCopies(indexer, {}),
    async verifyCopies() {
      const results: unknown[] = [];
      await verifyCopies(indexer, {}, { ...callContext, report: (result) => results.push(result) });
      return results;
    },
  };
}
