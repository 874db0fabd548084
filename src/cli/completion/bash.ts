import { type Completions, type Flag, type Grammar, quoteShellWord } from './grammar.js';

const formatCompletionAction = (values: Completions) =>
  values === 'paths' ? 'compopt -o default 2>/dev/null' : `words=${quoteShellWord(values.join(' '))}`;

/** Returns the `case` branches for one subcommand. Each matches `subcommand,previous word,current word`. */
function formatCaseBranches(subcommand: string, flags: Flag[], operands: Completions): string[] {
  return [
    ...flags.flatMap(({ name, values }) =>
      values ? `${subcommand},${name},*) ${formatCompletionAction(values)} ;;` : [],
    ),
    `${subcommand},*,-*) ${formatCompletionAction(flags.map(({ name }) => name))} ;;`,
    `${subcommand},*) ${formatCompletionAction(operands)} ;;`,
  ];
}

export function generateBashScript({ flags, subcommands }: Grammar): string {
  const subcommandNames = subcommands.map(({ name }) => name);
  const valueFlagNames = flags.filter(({ values }) => values).map(({ name }) => name);
  const branches = [
    ...formatCaseBranches('', flags, subcommandNames),
    ...subcommands.flatMap((subcommand) =>
      formatCaseBranches(subcommand.name, subcommand.flags, subcommand.operands),
    ),
  ];
  return `_midfs() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} subcommand= words= index
  # Bash splits --flag=value into three words.
  if [[ $current == = ]]; then current=
  elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}
  fi
  for ((index = 1; index < COMP_CWORD; index++)); do
    case \${COMP_WORDS[index-1]} in ${[...valueFlagNames, '='].join('|')}) continue ;; esac
    case \${COMP_WORDS[index]} in ${subcommandNames.join('|')}) subcommand=\${COMP_WORDS[index]}; break ;; esac
  done
  case $subcommand,$previous,$current in
    ${branches.join('\n    ')}
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -F _midfs midfs
`;
}
