import type { WritableCatalog } from '../catalog/catalog.js';
import type { ViewWriter } from '../views/view-writer.js';
import type { CorrectionJournal } from './corrections/journal.js';
import type { DirtySet } from './dirty-set.js';
import type { ScanState } from './scan-state.js';
import type { SourceCache } from './source-cache.js';

export interface LibraryComponents {
  catalog: WritableCatalog;
  dirty: DirtySet;
  scans: ScanState;
  sources: SourceCache;
  journal: CorrectionJournal;
  views: ViewWriter;
}

/** The catalog, and only the other components that a function uses. */
export type Context<Name extends keyof LibraryComponents = never> = Pick<LibraryComponents, 'catalog' | Name>;
