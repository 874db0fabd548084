import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { parseJournalLines } from '../contracts/corrections-schema.js';
import { UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { callCommand } from './shared/call-command.js';
import { callJournalCommand } from './shared/call-journal-command.js';
import { readExport } from './shared/export-reader.js';
import { formatCount, printMoves } from './shared/output.js';

const FILE_BATCH_BYTES = 16 * 2 ** 20;

/** `midfs import`: imports the corrections atomically, and then the written files in batches. */
export async function runCommand(file = '-', flags: CliFlags = {}): Promise<void> {
  const settings = await loadSettings(flags);
  const fileLines: string[] = [];
  let [correctionCount, fileCount, batchBytes] = [0, 0, 0];
  const importFiles = async () => {
    fileCount += await callCommand(settings, 'importWrittenFiles', { lines: fileLines.splice(0) });
    batchBytes = 0;
  };
  for await (const part of readExport(file)) {
    if ('fileLine' in part) {
      fileLines.push(part.fileLine);
      batchBytes += part.fileLine.length;
      if (batchBytes >= FILE_BATCH_BYTES) await importFiles();
      continue;
    }
    const { lines, errors } = parseJournalLines(part.corrections);
    const outcome = correctionCount + fileCount > 0 ? 'the rest was not imported' : 'nothing was imported';
    if (errors.length > 0)
      throw new UserError(
        `${file === '-' ? 'stdin' : file}, ${errors[0]}; ${outcome}; expected the output of "midfs export"`,
      );
    const { count = 0, moves = [] } = (await callJournalCommand(settings, 'import', { lines })) ?? {};
    correctionCount += count;
    await printMoves(moves, flags);
  }
  if (fileLines.length > 0) await importFiles();
  const fileText = fileCount > 0 ? ` and ${formatCount(fileCount, 'written file')}` : '';
  logMessage(`imported ${formatCount(correctionCount, 'correction')}${fileText}`);
}
