import { hash } from 'node:crypto';
import type { RestoreTargets } from '../../library/writing/restoring.js';
import type { WriteRequest } from '../../model/mount-write.js';
import type { ExportedFile } from '../../model/written-file.js';
import { UserError } from '../../util/errors.js';
import { parseJson } from '../../util/parse-json.js';
import type { Indexer } from '../indexer.js';

/** Returns the number of files that changed. `lines` are from an export, and are not yet validated. */
async function importWrittenFiles({ library, mountWrites, blobs }: Indexer, { lines }: { lines: string[] }) {
  const { isWrittenFileLine } = await import('../../library/writing/line-schema.js');
  const files = lines.map((line) => {
    const { written, data = '' } = (parseJson(line) ?? {}) as Partial<ExportedFile>;
    const bytes = Buffer.from(String(data), 'base64');
    const isValid =
      written &&
      isWrittenFileLine(written) &&
      !('removed' in written) &&
      (!written.blob ||
        (written.blob.sha256 === hash('sha256', bytes) && written.blob.size === bytes.length));
    if (!isValid)
      throw new UserError(`the written file in the line ${line.slice(0, 60)}... is damaged`, {
        remedy: 'export it again, or delete that line',
      });
    return { written, bytes };
  });
  return mountWrites.enqueueTask(async () => {
    for (const { written, bytes } of files) if (written.blob) await blobs.user.writeBlob(bytes);
    return library.writtenFiles.importFiles(files.map(({ written }) => written));
  });
}

/** The commands on what users write through the mount. */
export const WRITTEN_FILE_COMMANDS = {
  write: ({ mountWrites }: Indexer, request: WriteRequest) => mountWrites.applyRequest(request),

  restoreOriginals: (
    { library, mountWrites }: Indexer,
    { dryRun, ...targets }: RestoreTargets & { dryRun?: boolean },
  ) => mountWrites.enqueueTask(async () => library.writtenFiles.restoreOriginals(targets, dryRun)),

  listWrittenFiles: ({ library }: Indexer, _: object) => library.writtenFiles.listFiles(),

  importWrittenFiles,
};
