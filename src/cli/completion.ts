import { UsageError } from '../util/errors.js';
import { generateBashScript } from './completion/bash.js';
import { generateFishScript } from './completion/fish.js';
import { buildGrammar } from './completion/grammar.js';
import { generateZshScript } from './completion/zsh.js';
import { program } from './program.js';
import { writeStdout } from './shared/output.js';

const GENERATORS_BY_SHELL = new Map([
  ['bash', generateBashScript],
  ['zsh', generateZshScript],
  ['fish', generateFishScript],
]);

/** `midfs completion`: the script embeds the whole grammar, so that completing a word does not start Node. */
export async function runCommand(shell: string): Promise<void> {
  const shells = [...GENERATORS_BY_SHELL.keys()];
  const generateScript = GENERATORS_BY_SHELL.get(shell.trim().toLowerCase());
  if (!generateScript) throw new UsageError(`unsupported shell "${shell}"; choose from ${shells.join(', ')}`);
  await writeStdout([generateScript(buildGrammar(program, { shell: shells }))]);
}
