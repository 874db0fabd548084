import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { resolveCorrectionTargets } from '../reports/correction-targets.js';
import { UsageError } from '../util/errors.js';
import { callJournalCommand } from './shared/call-journal-command.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printMoves } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** A file name that contains `=` must be written as `./a=b.mkv`, which does not match. */
const KEY_VALUE_PATTERN = /^([\w-]+)=(.*)$/s;

/** `midfs set TARGET... KEY=VALUE...` */
export async function runCommand(args: string[], flags: CliFlags): Promise<void> {
  const targets = args.filter((argument) => !KEY_VALUE_PATTERN.test(argument));
  const pairs = args.map((argument) => KEY_VALUE_PATTERN.exec(argument)?.slice(1)).filter((pair) => !!pair);
  if (targets.length === 0 || pairs.length === 0)
    throw new UsageError(
      'expected a target and at least one KEY=VALUE; for example: midfs set FILE title=Heat year=1995',
    );
  const settings = await loadSettings(flags);
  const resolved = await withCatalogSnapshot(settings, (catalog) =>
    resolveCorrectionTargets(catalog, parseTargetArguments(targets)),
  );
  const options = { fields: Object.fromEntries(pairs), isRule: flags.rule, dryRun: flags.dryRun };
  const moves = await callJournalCommand(settings, 'set', { ...resolved, ...options });
  await printMoves(moves ?? [], flags);
}
