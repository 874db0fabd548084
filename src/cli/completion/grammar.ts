import type { Command, Option } from 'commander';

/** The completions of an argument: fixed choices, or file paths. An empty list completes nothing. */
export type Completions = readonly string[] | 'paths';

export interface Flag {
  /** Includes the leading dashes. */
  name: string;
  description: string;
  /** Undefined if the flag takes no value. */
  values?: Completions;
}

export interface Subcommand {
  name: string;
  description: string;
  /** Includes the global flags. */
  flags: Flag[];
  operands: Completions;
}

export interface Grammar {
  flags: Flag[];
  subcommands: Subcommand[];
}

function toFlag({ long, short = '', description, required, argChoices, flags }: Option): Flag {
  const values = argChoices ?? (/<(dir|file|source)>/.test(flags) ? 'paths' : []);
  return { name: long ?? short, description, values: required ? values : undefined };
}

/** An operand whose name is not in `choicesByOperand` is completed as a path. */
export function buildGrammar(program: Command, choicesByOperand: Record<string, string[]>): Grammar {
  const help = program.createHelp();
  const commands = help.visibleCommands(program);
  const choices: typeof choicesByOperand = {
    ...choicesByOperand,
    command: commands.map((command) => command.name()),
  };
  const subcommands = commands.map((command): Subcommand => {
    const [operand] = command.registeredArguments;
    return {
      name: command.name(),
      description: command.description(),
      flags: [...help.visibleOptions(command), ...program.options].map(toFlag),
      operands: operand ? (operand.argChoices ?? choices[operand.name()] ?? 'paths') : [],
    };
  });
  return { flags: help.visibleOptions(program).map(toFlag), subcommands };
}

/** Quotes `text` for bash, zsh and fish. It must contain no backslash, which fish treats differently. */
export const quoteShellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
