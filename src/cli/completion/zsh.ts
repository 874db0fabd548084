import { type Completions, type Flag, type Grammar, quoteShellWord } from './grammar.js';

function formatCompletionAction(values: Completions): string {
  if (values === 'paths') return '_files';
  return values.length > 0 ? `(${values.join(' ')})` : ' ';
}

function formatOptionSpec({ name, description, values }: Flag): string {
  const help = `[${description.replace(/[[\]:]/g, '\\$&')}]`;
  return quoteShellWord(
    values ? `${name}=${help}:value:${formatCompletionAction(values)}` : `${name}${help}`,
  );
}

const joinContinuationLines = (indent: number, words: string[]) => words.join(` \\\n${' '.repeat(indent)}`);

/** The script works both as a file in `$fpath` and when sourced. */
export function generateZshScript({ flags, subcommands }: Grammar): string {
  const branches = subcommands.map(({ name, flags, operands }) => {
    const specs = flags.map(formatOptionSpec);
    if (operands === 'paths' || operands.length > 0)
      specs.push(quoteShellWord(`*:operand:${formatCompletionAction(operands)}`));
    return `${name}) ${joinContinuationLines(6, ['_arguments', ...specs])} ;;`;
  });
  return `#compdef midfs
_midfs() {
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a subcommands=(
    ${subcommands.map(({ name, description }) => quoteShellWord(`${name}:${description}`)).join('\n    ')}
  )
  ${joinContinuationLines(4, ['_arguments -C', ...flags.map(formatOptionSpec), "'(-)1:command:->subcommand'", "'(-)*::operand:->rest'"])} && return
  [[ $state == subcommand ]] && { _describe command subcommands; return }
  case $words[1] in
    ${branches.join('\n    ')}
  esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _midfs "$@"; else compdef _midfs midfs; fi
`;
}
