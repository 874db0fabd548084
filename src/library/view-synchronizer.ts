import { setImmediate } from 'node:timers/promises';
import type { ViewFilter } from '../contracts/view-config-schema.js';
import type { View } from '../model/entry.js';
import type { ViewSetting } from '../model/settings.js';
import { getNameKey } from '../parser/keys.js';
import { logMessage } from '../util/log.js';
import { MS_PER_DAY } from '../views/filter.js';
import type { Batch } from './batch.js';
import type { Context } from './context.js';

/** Bounds the time for which other work of the indexer waits. */
const ITEMS_PER_SLICE = 500;
/** A file stays in a view with `added-within-days` for at most 1% longer, within these limits. */
const MIN_EXPIRY_INTERVAL_MS = 1000;
const MAX_EXPIRY_INTERVAL_MS = 10 * 60_000;

function findMaxAgeMs({ filter }: View): number | undefined {
  const days = (JSON.parse(filter ?? '{}') as ViewFilter)['added-within-days'];
  return days && days * MS_PER_DAY;
}

/** Applies the changes to a view that no event causes: a new filter, and the passage of time. */
export class ViewSynchronizer {
  private lastRun: Promise<void> = Promise.resolve();
  /** Increases when the running pass must stop. */
  private generation = 0;
  private expiryTimer?: NodeJS.Timeout;

  constructor(
    private readonly context: Context<'views'>,
    private readonly batch: Batch,
  ) {}

  /** Stores `settings`, or throws. The files are then added and removed in the background. */
  configureViews(settings: ViewSetting[]): void {
    const { catalog, views } = this.context;
    if (settings.length === 0 && catalog.views.listNamedViews().length === 0) return;
    this.batch.runInTransaction(() => views.configureViews(settings));
    this.warnAboutUnknownSources(settings);
    this.startPass();
  }

  /** Resolves once every view lists the files that pass its filter. */
  async waitUntilComplete(): Promise<void> {
    for (let run: Promise<void> | undefined; run !== this.lastRun; await run) run = this.lastRun;
  }

  /** An incomplete view is resumed by the next `configureViews`. */
  close(): void {
    this.generation++;
    clearTimeout(this.expiryTimer);
  }

  private startPass(): void {
    this.close();
    this.lastRun = this.runPass(this.generation);
  }

  private async runPass(generation: number): Promise<void> {
    const { catalog, views } = this.context;
    const namedViews = catalog.views.listNamedViews();
    for (const view of namedViews) {
      const itemIds = this.listPendingItemIds(view);
      for (let start = 0; start < itemIds.length; start += ITEMS_PER_SLICE) {
        this.batch.applyEvent(() =>
          views.refilterView(view.id, itemIds.slice(start, start + ITEMS_PER_SLICE)),
        );
        await setImmediate();
        if (generation !== this.generation) return;
      }
      if (!view.isComplete) this.batch.applyEvent(() => catalog.views.updateView(view.id, { isComplete: 1 }));
    }
    this.batch.commitEvents();
    const maxAges = namedViews.flatMap((view) => findMaxAgeMs(view) ?? []);
    if (maxAges.length === 0) return;
    const intervalMs = Math.min(Math.min(...maxAges) / 100, MAX_EXPIRY_INTERVAL_MS);
    this.expiryTimer = setTimeout(
      () => this.startPass(),
      Math.max(intervalMs, MIN_EXPIRY_INTERVAL_MS),
    ).unref();
  }

  private listPendingItemIds(view: View): number[] {
    const { filtering } = this.context.catalog;
    if (!view.isComplete) return filtering.listMediaItemIds();
    const maxAgeMs = findMaxAgeMs(view);
    return maxAgeMs ? filtering.listItemIdsAddedBefore(view, Date.now() - maxAgeMs) : [];
  }

  /** This is no error, because the source may be added later, or be a peer that has not joined yet. */
  private warnAboutUnknownSources(settings: ViewSetting[]): void {
    const sourceNames = this.context.catalog.sources.listWithPeers().map(({ name }) => getNameKey(name));
    for (const { name, filter } of settings)
      for (const source of filter.source ?? [])
        if (!sourceNames.includes(getNameKey(source)))
          logMessage(
            `filter.source of the view ${name}: there is no source "${source}"; "midfs status" lists them`,
          );
  }
}
