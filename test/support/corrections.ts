import { globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseJournalLines } from '../../dist/contracts/corrections-schema.js';
import type { FileSet } from './files.ts';
import { createEnvironment, type TestEnvironment } from './index.ts';

export function deleteCatalog(stateDirectory: string): void {
  for (const file of globSync(join(stateDirectory, 'catalog.db*'))) rmSync(file);
}

/** Parses `title=Heat`, `year=1995` as `midfs set` does. */
const parsePairs = (pairs: string[]) => Object.fromEntries(pairs.map((pair) => pair.split('=')));

/** Opens a state directory in this process as a command would, and scans the source of `env`. */
export async function openLibrary(env: TestEnvironment, stateDirectory = env.stateDirectory) {
  const indexer = await env.openIndexer({ stateDirectory });
  const { library, catalog } = indexer;
  const repairMessages = await library.repairJournal();
  await indexer.scanSource();
  /** `target` is the source path of a file, or of a directory with a trailing slash. */
  const listCopyIds = (target: string) =>
    target.endsWith('/')
      ? indexer.listCopies().flatMap(({ id, path }) => (path.startsWith(target) ? id : []))
      : [indexer.getCopy(target).id];
  const getOptions = (target: string) =>
    target.endsWith('/')
      ? { hasDirectoryTarget: true, sourceDirectories: [env.resolveSourcePath(target)] }
      : {};
  return {
    env,
    indexer,
    repairMessages,
    journalFile: join(stateDirectory, 'corrections.jsonl'),
    listPaths: () => indexer.listEntryPaths(),
    setFields: (target: string, ...pairs: string[]) =>
      library.setCorrections(listCopyIds(target), parsePairs(pairs), getOptions(target)),
    addRule: (target: string, ...pairs: string[]) =>
      library.setCorrections(listCopyIds(target), parsePairs(pairs), { ...getOptions(target), isRule: true }),
    unsetFields: (target: string) => library.unsetCorrections(listCopyIds(target), getOptions(target)),
    exportText: () =>
      catalog.corrections
        .listLines()
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(''),
    importText(text: string) {
      const { lines, errors } = parseJournalLines(text);
      if (errors.length > 0) throw new Error(errors[0]);
      return library.importCorrections(lines);
    },
    async addFiles(files: FileSet) {
      env.writeSourceFiles(files);
      await indexer.scanSource();
    },
    /** Opens a new catalog with the same journal. */
    rebuildCatalog() {
      deleteCatalog(stateDirectory);
      return openLibrary(env, stateDirectory);
    },
  };
}

export const createLibrary = (files: FileSet) => openLibrary(createEnvironment(files));
