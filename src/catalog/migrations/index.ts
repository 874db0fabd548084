import type { DatabaseSync } from 'node:sqlite';
import { migrateToVersion2 } from './version-2.js';

/** Runs inside the transaction that also sets the new version. */
export type Migration = (database: DatabaseSync) => void;

/**
 * The step at index N upgrades a catalog from version N + 1 to N + 2. Every released catalog must open in all
 * later releases, so the effect of a released step never changes: before editing `schema.ts`, give the last
 * step its own copy of the statements that it imports from there.
 */
export const MIGRATIONS: readonly Migration[] = [migrateToVersion2];
