// The JSON lines that a command hook reads from stdin.

export interface FileChange {
  change: 'added' | 'removed';
  /** Relative to the root of the tree. */
  path: string;
}

/** The only line when the change log no longer covers the hook's cursor. */
const UNKNOWN_CHANGE = { change: 'unknown' };

export function formatHookInput(changes: FileChange[] | undefined): string {
  return (changes ?? [UNKNOWN_CHANGE]).map((line) => `${JSON.stringify(line)}\n`).join('');
}
