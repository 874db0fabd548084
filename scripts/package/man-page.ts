import type { Command } from 'commander';

/** In roff, a backslash starts an escape, and a leading dot or apostrophe starts a request. */
const escapeText = (text: string) =>
  text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replaceAll("'", '\\(aq').replace(/^\./gm, '\\&.');

function formatOptions(command: Command): string[] {
  const help = command.createHelp();
  return command.options.flatMap((option) => [
    '.TP',
    `\\fB${escapeText(option.flags)}\\fR`,
    escapeText(help.optionDescription(option)),
  ]);
}

/** Commander gives out the text after the options only by printing it. */
function formatExamples(command: Command): string[] {
  let helpText = '';
  const { writeOut } = command.configureOutput();
  command.configureOutput({ writeOut: (text) => (helpText += text) }).outputHelp();
  command.configureOutput({ writeOut });
  const [, examples = ''] = helpText.split('\nExamples:\n');
  return ['.PP', '.EX', escapeText(examples.trimEnd()), '.EE'];
}

/** Returns midfs(1), in roff. */
export function generateManPage(program: Command): string {
  const help = program.createHelp();
  const lines = [
    `.TH MIDFS 1 "" "midfs ${program.version()}"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    'midfs \\- mount media directories as one organized library',
    '.SH SYNOPSIS',
    `\\fBmidfs\\fR ${escapeText(program.usage())}`,
    '.SH DESCRIPTION',
    escapeText(program.description()),
    ...formatExamples(program),
    '.SH OPTIONS',
    ...formatOptions(program),
    '.SH COMMANDS',
    ...program.commands.flatMap((command) => [
      `.SS "${escapeText(help.subcommandTerm(command))}"`,
      escapeText(command.description()),
      ...formatOptions(command),
      ...formatExamples(command),
    ]),
    '.SH EXIT STATUS',
    '0 on success, 1 on failure, and 2 for an invalid command line or config file.',
    '.SH SEE ALSO',
    '\\fBmount.midfs\\fR(8), and the manual in \\fIshare/doc/midfs\\fR under the installation prefix.',
  ];
  return `${lines.join('\n')}\n`;
}
