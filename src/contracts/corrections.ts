import type { Properties } from './properties.js';

// The format of `corrections.jsonl`, of `midfs export`, and of the etcd keys `corrections/{id}` and `rules/{id}`.

/** Identifies the file that a correction or rule was entered for. */
export interface ContentReference {
  midhash: string;
  fingerprint: string;
  /** Set once the copy has been fully hashed. It distinguishes contents with equal quick hashes. */
  sha256?: string;
  /** The absolute path of the copy. */
  copy: string;
}

/** The user's classification of one content. */
export interface Correction extends ContentReference {
  id: string;
  /** When it was entered, in ISO 8601. */
  at: string;
  /** The properties parsed from that copy's path. */
  replaces: Properties;
  /** The content's other confident classifications, which this correction does not affect. */
  spares: Properties[];
  /** The keys and values as the user entered them. */
  typed: Record<string, string>;
  /** In a cluster, when each key of `typed` was entered. The default is `at`. */
  typedAt?: Record<string, string>;
  /** The resulting properties. Null moves the file to `Unsorted/`. */
  properties: Properties | null;
}

export const RULE_SCOPES = ['content', 'work', 'numbering', 'directory'] as const;

/**
 * Sets some keys for all files in a scope, and leaves their other properties to the other evidence. A new key
 * needs no new format. 0.1.0 skips these lines.
 */
export interface Rule extends ContentReference {
  id: string;
  /** When it was last changed. */
  at: string;
  /**
   * - `content`: the referenced content.
   * - `work`: the files of `work`.
   * - `numbering`: the episodes of `work` in the season of `from`, from its episode on.
   * - `directory`: the files under `copy`, which is then a source directory with a trailing slash.
   */
  scope: (typeof RULE_SCOPES)[number];
  /** When it was entered. Rules apply in this order. */
  since: string;
  /** The kind and the properties that name the work, before this rule. */
  work?: Properties;
  from?: { season: number; episode: number };
  /** The midhashes of the files that `unset` has taken out of the scope. */
  except?: string[];
  typed: Record<string, string>;
}

/** A tombstone for the correction or rule with the same `id`. */
export interface CorrectionRemoval {
  id: string;
  at: string;
  removed: true;
  /** That of the removed correction. It is absent in etcd, where the key has it, and in lines from 0.1.0. */
  midhash?: string;
  /** Set if `unset` cleared the whole content, which overrides other hosts' earlier corrections. Absent in etcd. */
  fingerprint?: string;
}

/** For each `id`, the line with the latest `at` takes precedence, and then the last one. */
export type JournalLine = Correction | Rule | CorrectionRemoval;

export const isContentRule = (line: JournalLine): line is Rule => 'scope' in line && line.scope === 'content';

export const isTagRule = (line: JournalLine): line is Rule => 'scope' in line && 'tags' in line.typed;

/** Returns true for a rule that `midfs rules` lists. Unless it is a tag rule, it changes classifications. */
export const isNamingRule = (line: JournalLine): line is Rule => 'scope' in line && line.scope !== 'content';
