import type { SourceOptions } from '../../dist/contracts/config-choices.js';
import type { AnalysisSettings } from '../../dist/model/settings.js';
import { createEnvironment, type FileSet } from '../support/index.ts';

export const AUTO_POLICY = { fullHash: 'auto' } as const;

/** Scans `files`, and returns an analysis scheduler for them that has not started. */
export async function setUpAnalysis(
  files: FileSet,
  settings?: Partial<AnalysisSettings>,
  sourceOptions?: SourceOptions,
) {
  const env = createEnvironment(files);
  const indexer = await env.openIndexer(sourceOptions);
  await indexer.scanSource();
  return { env, indexer, ...indexer.createScheduler(settings) };
}
