/** Escapes control and bidirectional characters, which file names may contain, to give one plain line. */
export function escapeControlCharacters(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}

/** Set for a daemon that logs to a file. A terminal needs no times, and the journal adds its own. */
export const LOG_TIMES_VARIABLE = 'MIDFS_LOG_TIMES';

export function logMessage(message: string): void {
  const time = process.env[LOG_TIMES_VARIABLE] ? `${new Date().toISOString()} ` : '';
  process.stderr.write(`${time}midfs: ${escapeControlCharacters(message)}\n`);
}
