// The inputs of the indexer commands that both the CLI and the HTTP server call.

/** The resolved targets of `set` or `unset`. */
export interface CorrectionTargets {
  copyIds: number[];
  /** The targets that are source directories, each with a trailing slash. `copyIds` includes their files. */
  sourceDirectories?: string[];
  /** A target is a directory of the library or of a source. */
  hasDirectoryTarget?: boolean;
}

export interface UnsetCorrectionsOptions extends Omit<CorrectionTargets, 'copyIds'> {
  ruleIds?: string[];
  /** Removes the rules that cover the targets, and no corrections. */
  isRule?: boolean;
  dryRun?: boolean;
}

export type UnsetCorrectionsInput = CorrectionTargets & UnsetCorrectionsOptions;

export interface SetCorrectionsOptions extends Omit<CorrectionTargets, 'copyIds'> {
  /** Adds rules instead of corrections. */
  isRule?: boolean;
  dryRun?: boolean;
}

export interface SetCorrectionsInput extends CorrectionTargets, SetCorrectionsOptions {
  /** The keys and values as the user entered them. */
  fields: Record<string, string>;
}
