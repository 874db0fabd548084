import { ROOT_INODE } from '../model/entry.js';
import type { Context } from './context.js';
import { commitWithJournal } from './corrections/journal-commit.js';
import { restoreDeferredContents, saveDeferredContents } from './deferred-contents.js';
import { processPendingCopies } from './pipeline.js';

export interface BatchListener {
  onCommit(): void;
  /** Events were lost with their transaction. Only a new process, which scans again, can recover them. */
  onFatalError(error: unknown): never;
}

/** Low enough that the scan workers do not become idle while these events are processed. */
const EVENTS_PER_SLICE = 64;
const MIN_COMMIT_DELAY_MS = 100;
const MAX_COMMIT_DELAY_MS = 1000;
const TOLERATED_MTIME_SKEW_MS = 2000;
/** The delay of an early commit for each millisecond of excess skew. */
const DELAY_PER_SKEW_MS = 0.025;

/**
 * Groups events into transactions. Each commit that changes a listing advances directory mtimes by at least
 * one second, so commits slow down when the root's mtime runs ahead of the clock.
 */
export class Batch {
  private unprocessedEventCount = 0;
  private commitTimer?: NodeJS.Timeout;
  private lastCommitTime = 0;

  constructor(
    private readonly context: Context<'dirty' | 'journal' | 'scans' | 'sources' | 'views'>,
    private readonly listener: BatchListener,
  ) {
    restoreDeferredContents(context);
  }

  /** Runs `apply` in the current transaction, which a timer commits. */
  applyEvent<Result>(apply: () => Result): Result {
    return this.runOrAbort(() => {
      if (!this.context.catalog.inTransaction) {
        this.context.catalog.beginTransaction();
        this.scheduleCommit(this.getExcessSkew() > 0 ? MAX_COMMIT_DELAY_MS : MIN_COMMIT_DELAY_MS);
      }
      const result = apply();
      if (++this.unprocessedEventCount >= EVENTS_PER_SLICE) this.processEvents(false);
      return result;
    });
  }

  /** Commits as soon as the mtime skew allows, because a user may be waiting for the result. */
  scheduleEarlyCommit(): void {
    const delay = Math.min(this.getExcessSkew() * DELAY_PER_SKEW_MS, MAX_COMMIT_DELAY_MS);
    this.scheduleCommit(Math.max(0, this.lastCommitTime + delay - performance.now()));
  }

  commitEvents(): void {
    clearTimeout(this.commitTimer);
    if (!this.context.catalog.inTransaction) return;
    this.runOrAbort(() => this.finishTransaction({ isCommand: false }));
    this.listener.onCommit();
  }

  /** Runs `command` in its own transaction, which is rolled back if it throws or if `dryRun` is set. */
  runInTransaction<Result>(command: () => Result, { dryRun = false } = {}): Result {
    const { catalog, dirty, sources, views } = this.context;
    this.runOrAbort(() => catalog.inTransaction && this.processEvents(true));
    this.commitEvents();
    try {
      catalog.beginTransaction();
      const result = command();
      if (dryRun) return result;
      this.finishTransaction({ isCommand: true });
      this.listener.onCommit();
      return result;
    } finally {
      const isDiscarded = catalog.inTransaction || dryRun;
      this.rollBackTransaction();
      if (isDiscarded) {
        views.discardChanges();
        dirty.clearMarks();
        sources.clearCache();
        restoreDeferredContents(this.context);
      }
    }
  }

  private rollBackTransaction(): void {
    this.context.journal.pendingLines.length = 0;
    this.context.catalog.rollBackTransaction();
  }

  private processEvents(includeDeferred: boolean): void {
    this.unprocessedEventCount = 0;
    processPendingCopies(this.context, includeDeferred);
  }

  private finishTransaction({ isCommand }: { isCommand: boolean }): void {
    this.processEvents(this.context.scans.startTimes.size === 0);
    saveDeferredContents(this.context);
    this.context.views.flushChanges();
    commitWithJournal(this.context, isCommand);
    this.lastCommitTime = performance.now();
  }

  private scheduleCommit(delayMs: number): void {
    clearTimeout(this.commitTimer);
    this.commitTimer = setTimeout(() => this.commitEvents(), delayMs);
  }

  private getExcessSkew(): number {
    const [, , , rootMtime = 0] = this.context.catalog.entries.findStat(ROOT_INODE) ?? [];
    return Math.max(0, rootMtime / 1000 - Date.now() - TOLERATED_MTIME_SKEW_MS);
  }

  private runOrAbort<Result>(operation: () => Result): Result {
    try {
      return operation();
    } catch (error) {
      this.rollBackTransaction();
      return this.listener.onFatalError(error);
    }
  }
}
