import { readFileSync } from 'node:fs';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import type { ScanSettings } from '../../model/settings.js';
import { getSystemErrorCode } from '../../util/errors.js';
import { createOkResult, createWarning } from './diagnostic-result.js';
import type { SavedSource } from './state.js';

/** The limits are shared with the user's other programs, such as a media server that watches the mount. */
const HEADROOM_FACTOR = 2;

const readInotifyLimit = (name: string) => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'latin1'));

export function checkInotifyLimits({ watch }: ScanSettings, sources: SavedSource[]): DiagnosticResult {
  if (!watch) return createOkResult('inotify', 'watching is disabled in the config');
  const localSources = sources.filter(({ kind }) => kind === 'local');
  const directoryCount = localSources.reduce((sum, source) => sum + source.directoryCount, 0);
  try {
    const requirements = [
      { name: 'max_user_watches', count: directoryCount, unit: 'directories' },
      { name: 'max_user_instances', count: localSources.length, unit: 'sources' },
    ];
    for (const { name, count, unit } of requirements) {
      if (readInotifyLimit(name) >= count * HEADROOM_FACTOR) continue;
      const setting = `fs.inotify.${name}=${2 ** Math.ceil(Math.log2(count * HEADROOM_FACTOR * 2))}`;
      return createWarning(
        'inotify',
        `${name} is ${readInotifyLimit(name)}, for ${count} ${unit}, so changes may be detected late`,
        `as root, run "sysctl ${setting}", and add that setting to /etc/sysctl.d`,
      );
    }
    return createOkResult(
      'inotify',
      `the scanned directories need ${directoryCount} of ${readInotifyLimit('max_user_watches')} watches`,
    );
  } catch (error) {
    return createWarning(
      'inotify',
      `cannot read the inotify limits (${getSystemErrorCode(error)})`,
      'if this kernel has no inotify, set "watch = false"',
    );
  }
}
