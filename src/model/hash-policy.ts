import { HASH_PRIORITY } from './copy.js';
import type { AnalysisSettings } from './settings.js';
import type { Source } from './source.js';

export interface HashPolicy extends Pick<AnalysisSettings, 'fullHash'> {
  source: Source;
}

/** Returns the least urgent priority that is hashed in `source`. */
export function getPriorityLimit({ source, fullHash }: HashPolicy): number {
  const hashesAllFiles = fullHash === 'always' || (fullHash === 'auto' && source.kind === 'local');
  return hashesAllFiles ? HASH_PRIORITY.ordinary : HASH_PRIORITY.collision;
}
