import type { OutboxMessage } from '../model/cluster-events.js';
import type { Flag } from '../model/flag.js';
import type { Sql } from './sql.js';

const NOW = `CAST(unixepoch('subsec') * 1000 AS INTEGER)`;
const ENQUEUE = 'REPLACE INTO outbox (midhash, urgent, enqueuedAt)';
const ENQUEUE_CORRECTION = `${ENQUEUE} VALUES (new.midhash, 1, ${NOW})`;

const enqueueContents = (condition: string) =>
  `${ENQUEUE} SELECT lower(hex(midhash)), 0, ${NOW} FROM contents WHERE ${condition} AND midhash IS NOT NULL`;
/** Tests the source, because a copy's `peerCopies` row is inserted after it and deleted before it. */
const isLocal = (copy: string) => `(SELECT kind FROM sources WHERE id = ${copy}.sourceId) != 'peer'`;
const hasLocalCopy = (condition = 'true') =>
  `EXISTS (SELECT 1 FROM copies WHERE contentId = contents.id AND ${isLocal('copies')} AND ${condition})`;

/** Triggers enqueue in the transaction that makes the change, so no change can be left unpublished. */
const TRIGGERS: Record<string, [event: string, action: string]> = {
  onCopyInsert: [`INSERT ON copies WHEN ${isLocal('new')}`, enqueueContents('id = new.contentId')],
  onCopyDelete: [`DELETE ON copies WHEN ${isLocal('old')}`, enqueueContents('id = old.contentId')],
  onCopyUpdate: [
    `UPDATE OF contentId, mtime, links, mode, verifiedAt ON copies WHEN ${isLocal('new')}`,
    enqueueContents('id IN (old.contentId, new.contentId)'),
  ],
  onClassificationInsert: [
    'INSERT ON classifications',
    enqueueContents(`id = (SELECT contentId FROM copies WHERE id = new.copyId AND ${isLocal('copies')})`),
  ],
  onContentUpdate: ['UPDATE ON contents', enqueueContents(`id = new.id AND ${hasLocalCopy()}`)],
  onDirectoryUpdate: [
    'UPDATE OF traversePermission ON directories WHEN new.traversePermission IS NOT old.traversePermission',
    enqueueContents('id IN (SELECT contentId FROM copies WHERE directoryId = new.id)'),
  ],
  onDirectoryPrivacyUpdate: [
    'UPDATE OF isPrivate ON directories WHEN new.isPrivate != old.isPrivate',
    // The range includes the whole subtree, because a slash precedes "0".
    enqueueContents(`id IN (SELECT contentId FROM directories CROSS JOIN copies ON directoryId = directories.id
      WHERE directories.sourceId = new.sourceId AND path >= new.path AND path < new.path || '0')`),
  ],
  onSourceUpdate: [
    `UPDATE OF name, active ON sources WHEN new.kind != 'peer' AND (new.name != old.name OR new.active != old.active)`,
    enqueueContents(hasLocalCopy('sourceId = new.id')),
  ],
  onCorrectionInsert: ['INSERT ON corrections', ENQUEUE_CORRECTION],
  onRuleInsert: ['INSERT ON rules', ENQUEUE_CORRECTION],
  onRemovalInsert: [`INSERT ON correctionRemovals WHEN new.midhash != ''`, ENQUEUE_CORRECTION],
};

/** The midhashes that have yet to be published. The values are computed when a message is sent. */
export class Outbox {
  constructor(private readonly sql: Sql) {}

  findNextMessage(urgent: Flag, afterSequenceNumber: number): OutboxMessage | undefined {
    const query = `SELECT sequenceNumber, midhash, urgent FROM outbox
      WHERE urgent = ? AND sequenceNumber > ? ORDER BY sequenceNumber`;
    return this.sql.findRow(query, urgent, afterSequenceNumber);
  }

  getBacklog(): { files: number; oldest: number | null } {
    return this.sql.getRequiredRow(
      'SELECT count(DISTINCT midhash) AS files, min(enqueuedAt) AS oldest FROM outbox',
    );
  }

  /** Creates the triggers that do not exist. It enqueues nothing. */
  installTriggers(): void {
    for (const [name, [event, action]] of Object.entries(TRIGGERS))
      this.sql.runStatement(`CREATE TRIGGER IF NOT EXISTS ${name} AFTER ${event} BEGIN ${action}; END`);
  }

  /** Installs the triggers, and enqueues every midhash that was or should be published. */
  startPublishing(): void {
    this.stopPublishing();
    this.installTriggers();
    this.sql.runStatement(enqueueContents(hasLocalCopy()));
    for (const table of ['hostRecordVersions', 'corrections', 'rules', 'correctionRemovals'])
      this.sql.runStatement(`${ENQUEUE} SELECT midhash, 0, ${NOW} FROM ${table} WHERE midhash != ''`);
  }

  /** Enqueues every midhash with a local copy that is not world-readable or is in a private subtree. */
  enqueuePrivateContents(): void {
    this.sql.runStatement(
      enqueueContents(`id IN (
        WITH RECURSIVE subtree (id) AS (
          SELECT id FROM directories WHERE isPrivate AND parentId IS NOT NULL
          UNION SELECT directories.id FROM subtree JOIN directories ON parentId = subtree.id)
        SELECT contentId FROM copies WHERE (mode & 4 = 0 OR directoryId IN subtree) AND ${isLocal('copies')})`),
    );
  }

  /** Drops the triggers, so that a catalog outside a cluster does not pay for them. */
  stopPublishing(): void {
    for (const name of Object.keys(TRIGGERS)) this.sql.runStatement(`DROP TRIGGER IF EXISTS ${name}`);
    this.sql.runStatement('DELETE FROM outbox');
  }

  enqueueMessage({ midhash, urgent }: Omit<OutboxMessage, 'sequenceNumber'>): void {
    this.sql.runStatement(`${ENQUEUE} VALUES (?, ?, ${NOW})`, midhash, urgent);
  }

  /** Also deletes any earlier message for the same midhash. */
  deleteMessage({ midhash, sequenceNumber }: OutboxMessage): void {
    const statement = 'DELETE FROM outbox WHERE midhash = ? AND sequenceNumber <= ?';
    this.sql.runStatement(statement, midhash, sequenceNumber);
  }
}
