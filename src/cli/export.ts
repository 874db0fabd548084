import { loadSettings } from '../config/load-settings.js';
import { getBlobDirectory } from '../config/state-directory.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { Settings } from '../model/settings.js';
import type { ExportedFile } from '../model/written-file.js';
import { BlobStore } from '../storage/blob-store.js';
import { UserError } from '../util/errors.js';
import { callCommand } from './shared/call-command.js';
import { formatCount, printItems } from './shared/output.js';

/** `midfs export`: prints JSON lines, with or without `--json`. */
export async function runCommand(flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  await printItems(await callCommand(settings, 'export', {}), { json: true }, String);
  if (flags.files !== false) await printWrittenFiles(settings);
}

async function printWrittenFiles(settings: Settings): Promise<void> {
  const store = new BlobStore(getBlobDirectory(settings.stateDirectory, 'user'));
  const damagedPaths: string[] = [];
  for (const written of await callCommand(settings, 'listWrittenFiles', {})) {
    const bytes = written.blob && (await store.readBlob(written.blob));
    if (written.blob && !bytes) damagedPaths.push(store.getPath(written.blob.sha256));
    else
      await printItems<ExportedFile>([{ written, data: bytes?.toString('base64') }], { json: true }, String);
  }
  if (damagedPaths.length > 0)
    throw new UserError(
      `the export lacks ${formatCount(damagedPaths.length, 'written file')}: ${damagedPaths[0]} is missing or damaged`,
      {
        remedy: 'restore it from a backup, or export again if the file has just changed',
      },
    );
}
