import { accessSync, constants, existsSync } from 'node:fs';
import { getJournalPath } from '../../config/state-directory.js';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import { CorrectionJournal } from '../../library/corrections/journal.js';
import { compareJournal, describeJournalDefects } from '../../library/corrections/journal-repair.js';
import type { Settings } from '../../model/settings.js';
import { withCatalogSnapshot } from '../shared/catalog-snapshot.js';
import { formatCount } from '../shared/output.js';
import { createFault, createWarning, describeError } from './diagnostic-result.js';

const REPAIR_FIX = 'run "midfs scan", which repairs it';

/** Returns nothing if the correction journal is writable and agrees with the catalog. */
export async function checkJournal(settings: Settings): Promise<DiagnosticResult[]> {
  const file = getJournalPath(settings.stateDirectory);
  try {
    const comparison = await withCatalogSnapshot(settings, (catalog) =>
      compareJournal(catalog, new CorrectionJournal(file)),
    );
    if (existsSync(file)) accessSync(file, constants.W_OK);
    if (!comparison) return [];
    const defects = describeJournalDefects(comparison);
    if (defects.length > 0)
      return [createFault('corrections', `${file} ${defects.join(' and ')}`, REPAIR_FIX)];
    const missingCount = comparison.missingFromCatalog.length;
    const detail = `the catalog lacks ${formatCount(missingCount, 'line')} of ${file}`;
    return missingCount > 0 ? [createWarning('corrections', detail, REPAIR_FIX)] : [];
  } catch (error) {
    return [createFault('corrections', ...describeError(error, `let this user read and write ${file}`))];
  }
}
