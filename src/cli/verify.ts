import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { AcceptedCopy, VerificationResult } from '../contracts/command-output.js';
import { logMessage } from '../util/log.js';
import { callCommand } from './shared/call-command.js';
import { resolveAllCopyIds } from './shared/copy-ids.js';
import { formatCount, printItems } from './shared/output.js';

const FAILURE_FORMATTERS: Partial<
  Record<VerificationResult['status'], (result: VerificationResult) => string>
> = {
  damaged: ({ expected }) =>
    `its content changed, but not its size or modification time (SHA-256 was ${expected}); restore it, or if you edited it run "midfs verify --accept"`,
  'wrong-crc32': ({ expected }) =>
    `its CRC32 does not match the ${expected} in its name or its RAR set; download it again, or rename it`,
  unreadable: ({ problem }) => `cannot be read: ${problem}`,
};

/** `midfs verify`: prints the failures, or with `--json` every result. */
export async function runCommand(targets: string[], flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  const copyIds = targets.length > 0 ? await resolveAllCopyIds(settings, targets) : undefined;
  if (flags.accept) {
    const paths = await callCommand(settings, 'acceptCorruptedCopies', { copyIds });
    const acceptedCopies = paths.map((path): AcceptedCopy => ({ path, status: 'accepted' }));
    return printItems(acceptedCopies, flags, ({ path }) => `accepted ${path}`);
  }

  let [checkedCount, failureCount] = [0, 0];
  const byteFraction = flags.oldest === undefined ? undefined : flags.oldest / 100;
  await callCommand(settings, 'verifyCopies', { copyIds, byteFraction }, (result) => {
    const formatFailure = FAILURE_FORMATTERS[result.status];
    checkedCount++;
    if (formatFailure) failureCount++;
    void printItems([result], flags, () =>
      formatFailure ? `${result.status} ${result.path}: ${formatFailure(result)}` : [],
    );
  });
  logMessage(`checked ${formatCount(checkedCount, 'file')}: ${formatCount(failureCount, 'failure')}`);
  if (failureCount > 0) process.exitCode = 1;
}
