import type { WritableCatalog } from '../catalog/catalog.js';
import type { Source } from '../model/source.js';

/** Caches source rows, which classification reads for every file. All updates must go through it. */
export class SourceCache {
  private readonly sourcesById = new Map<number, Source>();

  constructor(private readonly repository: WritableCatalog['sources']) {}

  getSource(id: number): Source {
    return this.sourcesById.getOrInsertComputed(id, () => this.repository.getById(id));
  }

  updateSource(id: number, fields: Partial<Source>): void {
    this.repository.updateSource(id, fields);
    this.sourcesById.delete(id);
  }

  clearCache(): void {
    this.sourcesById.clear();
  }
}
