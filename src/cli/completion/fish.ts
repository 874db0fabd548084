import { type Completions, type Flag, type Grammar, quoteShellWord } from './grammar.js';

const formatCompletionAction = (values: Completions) =>
  values === 'paths' ? '-F' : `-f -a ${quoteShellWord(values.join(' '))}`;

const formatOption = ({ name, description, values }: Flag) =>
  `-l ${name.slice(2)} -d ${quoteShellWord(description)}${values ? ` -r ${formatCompletionAction(values)}` : ''}`;

export function generateFishScript({ flags, subcommands }: Grammar): string {
  const formatRule = (subcommand: string, rest: string) =>
    `complete -c midfs -n '__midfs_is_subcommand ${subcommand}' ${rest}`;
  const optionSpecs = flags.map(({ name, values }) => `${name.slice(2)}${values ? '=' : ''}`);
  const rules = [
    ...flags.map((flag) => formatRule('', formatOption(flag))),
    ...subcommands.flatMap((subcommand) => [
      formatRule('', `-f -a ${subcommand.name} -d ${quoteShellWord(subcommand.description)}`),
      formatRule(subcommand.name, formatCompletionAction(subcommand.operands)),
      ...subcommand.flags.map((flag) => formatRule(subcommand.name, formatOption(flag))),
    ]),
  ];
  return `function __midfs_is_subcommand -a subcommand
    set -l tokens (commandline -opc)
    set argv
    argparse -s -i ${optionSpecs.join(' ')} -- $tokens[2..-1] 2>/dev/null
    test "$argv[1]" = "$subcommand"
end
${rules.join('\n')}
`;
}
