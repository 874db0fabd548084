import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { DRIVERS, FULL_HASH_POLICIES, PRESETS } from '../contracts/config-choices.js';
import { COMMANDS } from './commands.js';
import { parseDuration } from './shared/duration.js';

// The grammar of the command line.

const { version } = createRequire(import.meta.url)('../../package.json');

export const program = new Command('midfs')
  .description('Presents unorganized media directories as one organized, read-only library.')
  .version(version)
  .option('--state <dir>', 'state directory, which holds the catalog (default: $XDG_STATE_HOME/midfs)')
  .option('--config <file>', 'TOML config file (default: $XDG_CONFIG_HOME/midfs/config.toml)')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'midfs:')) })
  .showHelpAfterError('(--help shows the usage)')
  .exitOverride()
  .addHelpText(
    'after',
    formatExamples('mount ~/Downloads /mnt/nas/video ~/Media', 'info ~/Media/Unsorted/Downloads/clip.mkv'),
  );

function formatExamples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  midfs ${line}`).join('\n')}`;
}

/** Defines a subcommand. Its module's `runCommand` receives the positional arguments, then all flags. */
function defineCommand(usage: string, description: string, options: Option[], ...examples: string[]): void {
  const subcommand = program
    .command(usage)
    .description(description)
    .addHelpText('after', formatExamples(...examples));
  for (const option of options) subcommand.addOption(option);
  subcommand.action(async () => {
    const { runCommand } = await COMMANDS[subcommand.name() as keyof typeof COMMANDS]();
    await Reflect.apply(runCommand, undefined, [...subcommand.processedArgs, subcommand.optsWithGlobals()]);
  });
}

function createNumberParser(maxValue: number, expected: string): (text: string) => number {
  return (text) => {
    if (!/^\d*\.?\d+$/.test(text) || Number(text) > maxValue)
      throw new InvalidArgumentError(`Expected ${expected}.`);
    return Number(text);
  };
}

const jsonOption = new Option('--json', 'print one JSON object per line');
const daemonOption = new Option('--daemon', 'run in the background, and return once ready');
const previewOption = new Option('--dry-run', 'print the moves without changing anything');
const presetOption = new Option('--preset <name>', 'layout preset for new files').choices(PRESETS);
const scanOptions = [
  presetOption,
  new Option('--full-hash <policy>', 'which sources to hash in full; auto skips remote sources').choices(
    FULL_HASH_POLICIES,
  ),
  new Option(
    '--settle <seconds>',
    'how long a file must be unmodified before it is indexed (default: 2)',
  ).argParser(createNumberParser(86_400, 'a number of seconds from 0 to 86400')),
  new Option('--include-incomplete', 'also classify files that appear to be incomplete downloads'),
];

const networkOptions = [
  new Option('--http <host:port>', 'serve the library over HTTP, WebDAV and a web page'),
  new Option('--etcd <url>', 'etcd endpoint for sharing the library with other hosts; repeatable').argParser(
    (url, previousUrls: string[] = []) => [...previousUrls, url],
  ),
  new Option('--host-name <name>', 'name of this host in the cluster (default: the system host name)'),
];

defineCommand(
  'mount [paths...]',
  'mount the library at the last path, with the other paths as sources',
  [
    daemonOption,
    new Option('--driver <name>', 'FUSE driver; fuse-native is for hosts with only FUSE 2').choices(DRIVERS),
    new Option('--no-passthrough', 'serve all reads through midfs instead of kernel passthrough'),
    new Option('--allow-other', 'let other users access the mount, subject to source permissions'),
    new Option('--writable', 'accept sidecars, renames and deletions; sources are never written to'),
    ...scanOptions,
    ...networkOptions,
  ],
  'mount ~/Downloads /mnt/nas/video ~/Media',
  'mount ~/Media                      # use the saved sources',
  'mount --allow-other --preset jellyfin /srv/downloads /srv/media',
);
defineCommand(
  'serve [sources...]',
  'run the daemon without a mount',
  [daemonOption, ...scanOptions, ...networkOptions],
  'serve ~/Downloads --http 127.0.0.1:8080',
);
defineCommand('unmount <mountpoint>', 'unmount, and wait for the daemon to exit', [], 'unmount ~/Media');
defineCommand(
  'reload [mountpoint]',
  'apply the config file to the running daemon, and print the changes',
  [],
  'reload',
);
defineCommand(
  'restart [mountpoint]',
  'switch the daemon to the installed release without unmounting',
  [new Option('--all', 'restart every running daemon that this user may control')],
  'restart',
  'restart /srv/media',
);
defineCommand(
  'scan [sources...]',
  'add or rescan sources, and return when the catalog is up to date',
  [
    new Option('--full', 'also wait for full hashes and cached sidecars'),
    new Option('--dry-run', 'print the library path of each file without changing the catalog'),
    ...scanOptions,
    jsonOption,
  ],
  'scan --dry-run ~/Downloads',
  'scan --full',
);
defineCommand(
  'status',
  'show the mount, the sources and the queues',
  [jsonOption],
  'status --json | jq .sources',
);
defineCommand(
  'ls [target]',
  'list the files in the library',
  [
    new Option('--hidden', 'list the files with hidden=true instead').conflicts(['new', 'skipped']),
    new Option('--new <duration>', 'list only the files added within this time, newest first').argParser(
      parseDuration,
    ),
    new Option('--skipped', 'list the source files that are not in the library, with reasons'),
    jsonOption,
  ],
  'ls Movies',
  'ls --new 7d',
  'ls --skipped ~/Downloads',
  'ls --json | jq -r .id',
);
defineCommand(
  'search <words...>',
  'list the files whose library path contains every word',
  [jsonOption],
  'search amelie',
  'search office s02',
);
defineCommand(
  'missing [target]',
  'list the episodes that are missing from each season',
  [jsonOption],
  "missing 'Shows/The Office (US)'",
);
defineCommand(
  'info <target>',
  'explain the library path of a file, and list its copies and hashes',
  [jsonOption],
  "info 'Movies/Heat (1995)/Heat (1995).mkv'",
  'info ~/Downloads/heat.1995.mkv',
);
defineCommand(
  'identify <target> [query...]',
  'list what the metadata providers have for a movie or series',
  [jsonOption],
  "identify 'Shows/The Office'",
  "identify ~/Downloads/heat.mkv 'Heat (1995)'",
);
defineCommand(
  'set <target-or-pair...>',
  'correct a file or directory: TARGET... KEY=VALUE...',
  [
    new Option('--rule', 'also correct later files: the rest of the season, or all in a source directory'),
    previewOption,
    jsonOption,
  ],
  'set ~/Media/Unsorted/Downloads/a8f3.mkv title=Heat year=1995',
  "set 'Shows/Title/Season 01' season=2 episode=-12",
  'set --rule ~/Downloads/Title.S01E25.mkv season=2 episode=-24',
  'set ~/Downloads/Italy.2019.mp4 kind=unsorted',
  'set ~/Downloads/Heat.1995.CAM.avi hidden=true',
  'set ~/Downloads/Heat.1995.2160p.mkv main=true',
);
defineCommand(
  'unset <targets...>',
  'remove the corrections and rules of files or directories, or rules by id',
  [
    new Option('--rule', 'remove all rules that cover the targets, and keep their corrections'),
    previewOption,
    jsonOption,
  ],
  "unset 'Movies/Heat (1995)'",
  'unset --rule ~/Downloads/Title.S01E30.mkv',
);
defineCommand('token <view>', 'print the HTTP token that can read only one view', [], 'token kids');
defineCommand('rules', 'list the rules that correct later files', [jsonOption], 'rules');
defineCommand(
  'relayout',
  'show what a new preset, template or release would rename',
  [presetOption, new Option('--apply', 'rename the files; media servers will treat them as new'), jsonOption],
  'relayout --preset plex --apply',
);
defineCommand(
  'export',
  'print all corrections, rules, removals and written files',
  [new Option('--no-files', 'omit the files that were written through the mount'), jsonOption],
  'export > corrections.jsonl',
);
defineCommand(
  'import [file]',
  'add corrections, rules and written files from an export (default: stdin)',
  [jsonOption],
  'import corrections.jsonl',
);
defineCommand(
  'forget [sources...]',
  'confirm pending deletions, and discard the records of deleted files',
  [
    new Option('--host <name>', 'remove a host from the cluster instead'),
    new Option('--etcd <url>', 'etcd endpoint for --host, if no daemon is running').argParser((url) => [url]),
    jsonOption,
  ],
  'forget',
  'forget /mnt/old-disk               # remove a source permanently',
);
defineCommand(
  'duplicates',
  'list files that have several copies; nothing is deleted',
  [
    new Option('--only-on <source>', 'list files with no verified copy outside this source instead'),
    jsonOption,
  ],
  'duplicates',
  'duplicates --only-on /mnt/old-disk',
);
defineCommand(
  'verify [targets...]',
  'read files again to detect corruption',
  [
    new Option(
      '--oldest <percent>',
      'verify only this percentage of the bytes, least recently verified first',
    ).argParser((text) =>
      createNumberParser(100, 'a percentage from 0 to 100, such as 5%')(text.replace(/%$/, '')),
    ),
    new Option('--accept', 'accept the current content of damaged files as correct'),
    jsonOption,
  ],
  'verify --oldest 5%',
  'verify --accept ~/Downloads/retagged.mkv',
);
defineCommand(
  'checksums [targets...]',
  'print stored hashes for sha256sum -c, md5sum -c or rhash -c',
  [
    new Option('--algo <name>', 'sha256 (default), sha1, md5, or crc32 for SFV'),
    new Option('--tree', 'print library paths instead of source paths'),
    jsonOption,
  ],
  'checksums | sha256sum -c',
  'checksums --algo crc32 Movies > movies.sfv',
);
defineCommand('match <torrent>', "find a torrent's files in the sources", [jsonOption], 'match Heat.torrent');
defineCommand(
  'doctor [mountpoint]',
  'check the host and the configuration, and suggest fixes',
  [jsonOption],
  'doctor',
  'doctor /srv/media',
);
defineCommand(
  'completion <shell>',
  'print the completion script for bash, zsh or fish',
  [],
  'completion bash > ~/.local/share/bash-completion/completions/midfs',
  'completion zsh > "$fpath[1]/_midfs"',
  'completion fish > ~/.config/fish/completions/midfs.fish',
);
defineCommand('pause', 'pause background hashing and probing', [], 'pause');
defineCommand('resume', 'resume background hashing and probing', [], 'resume');
defineCommand(
  'hash <files...>',
  'print the hashes of any files',
  [
    new Option('--algo <names>', 'comma-separated algorithms, computed in one pass (default: midhash)'),
    jsonOption,
  ],
  'hash movie.mkv',
  'hash --algo sha256,md5,crc32 *.mkv',
);
defineCommand(
  'parse [paths...]',
  'parse paths without opening the files (default: stdin)',
  [jsonOption],
  'parse The.Wire.S01E02.720p.mkv',
);
