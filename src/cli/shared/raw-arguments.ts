import { readFileSync } from 'node:fs';

/** Node replaces each byte of an argument that is not valid UTF-8 with U+FFFD. */
const hasReplacementCharacter = (text: string) => text.includes('\uFFFD');

/** Restores the original bytes of any of `args` that is not UTF-8. `args` must be in command line order. */
export function restoreArgumentBytes(args: string[]): (string | Buffer)[] {
  if (!args.some(hasReplacementCharacter)) return args;
  // Different bytes can decode to the same text, so each text has a queue.
  const bytesByText = new Map<string, Buffer[]>();
  for (const argument of readFileSync('/proc/self/cmdline', 'latin1').split('\0')) {
    const bytes = Buffer.from(argument, 'latin1');
    const text = bytes.toString();
    if (hasReplacementCharacter(text)) bytesByText.getOrInsert(text, []).push(bytes);
  }
  return args.map((text) => bytesByText.get(text)?.shift() ?? text);
}
