import type { JournalLine } from '../../contracts/corrections.js';
import type { UnsetCorrectionsResponse } from '../../contracts/http-responses.js';
import type { CommandRequest } from '../../ipc/control-socket.js';
import type { CallContext } from '../../ipc/rpc-channel.js';
import type { SetCorrectionsInput, UnsetCorrectionsInput } from '../../model/commands.js';
import type { Settings } from '../../model/settings.js';
import { buildStatusReport } from '../../reports/status.js';
import { UserError } from '../../util/errors.js';
import type { Indexer } from '../indexer.js';
import { runAfterLookups } from '../metadata.js';
import { forgetFiles } from './forget.js';
import { forgetHost } from './forget-host.js';
import { identifyWork } from './identify.js';
import { scanSources } from './scan.js';
import { acceptCorruptedCopies, verifyCopies } from './verify.js';
import { WRITTEN_FILE_COMMANDS } from './written-files.js';

/** The commands of the process that locks the state directory. Inputs and results must be JSON values. */
const COMMANDS = {
  scanSources,
  verifyCopies,
  acceptCorruptedCopies,
  forgetHost,
  forgetFiles,
  identify: identifyWork,
  ...WRITTEN_FILE_COMMANDS,

  status: (
    { catalog, scanner, analysisScheduler, daemon, settings, writeFailure, metadataService }: Indexer,
    _: object,
  ) =>
    buildStatusReport(
      catalog,
      settings,
      daemon && {
        ...daemon,
        writeFailure,
        providerProblems: metadataService?.getProblems(),
        scans: scanner.getProgress(),
        hashing: analysisScheduler.getProgress(),
      },
    ),

  set: (indexer: Indexer, { copyIds, fields, ...options }: SetCorrectionsInput) =>
    runAfterLookups(indexer, (mode) =>
      indexer.library.setCorrections(copyIds, fields, { ...options, ...mode }),
    ),

  unset: (
    indexer: Indexer,
    { copyIds, ...options }: UnsetCorrectionsInput,
  ): Promise<UnsetCorrectionsResponse> =>
    runAfterLookups(indexer, (mode) => indexer.library.unsetCorrections(copyIds, { ...options, ...mode })),

  // A removal with no midhash is from 0.1.0, and would not hold against an older line after it.
  export: ({ catalog }: Indexer, _: object) =>
    catalog.corrections.listLines().filter(({ midhash }) => midhash),

  import: (indexer: Indexer, { lines }: { lines: JournalLine[] }) =>
    runAfterLookups(indexer, (mode) => indexer.library.importCorrections(lines, mode)),

  relayout: (
    indexer: Indexer,
    { apply, ...layouts }: Pick<Settings, 'layout' | 'views'> & { apply: boolean },
  ) =>
    runAfterLookups(
      indexer,
      (mode) => indexer.library.relayoutFiles({ ...layouts, dryRun: !apply, ...mode }),
      { hasTimeout: false },
    ),

  pause({ library, analysisScheduler }: Indexer, { paused }: { paused: boolean }) {
    library.savePaused(paused);
    analysisScheduler.setPaused(paused);
  },
};

/** Something may have changed the journal since a daemon started. */
const JOURNAL_COMMANDS = ['set', 'unset', 'export', 'import'];

type Commands = typeof COMMANDS;
export type CommandName = keyof Commands;
export type CommandInput<Name extends CommandName> = Parameters<Commands[Name]>[1];
export type CommandOutput<Name extends CommandName> = Awaited<ReturnType<Commands[Name]>>;
export type CommandProgress<Name extends CommandName> =
  Parameters<Commands[Name]> extends [unknown, unknown, CallContext<infer Progress>] ? Progress : never;

export async function executeCommand(
  indexer: Indexer,
  { command, input }: CommandRequest,
  context: CallContext,
): Promise<unknown> {
  if (!Object.hasOwn(COMMANDS, command))
    throw new UserError(`the running daemon does not support the command "${command}"; restart it`);
  const handler = COMMANDS[command as CommandName] as (
    indexer: Indexer,
    input: unknown,
    context: CallContext,
  ) => unknown;
  try {
    if (JOURNAL_COMMANDS.includes(command)) await indexer.library.repairJournal();
    return await handler(indexer, input, context);
  } catch (error) {
    throw indexer.translateError(error);
  }
}
