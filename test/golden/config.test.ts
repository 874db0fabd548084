import { test } from 'vitest';
import { writeSourceTree } from '../support/source-tree.ts';
import { expectGolden } from './support/golden-file.ts';
import { Installation } from './support/installation.ts';
import { SAMPLE_LIBRARY } from './support/sample-library.ts';

const ALL_KEYS = `state = "state"
mountpoint = "~/Media"
driver = "fuse-native"
passthrough = false
allow-other = true
uid = 1000
gid = 1000
file-mode = "0440"
folder-mode = "0550"
preset = "kodi"
settle = 0.5
include-incomplete = true
watch = false
rescan-every = 0
poll-every = 60
full-hash = "always"
hashes = ["sha256", "sha1", "md5", "crc32", "blake3", "sha3-256", "sha3-384", "bt2-root"]
hash-rate = 20
hash-hours = "23:00-06:30"
probe = false
http = "127.0.0.1:0"
http-cert = "cert.pem"
http-key = "key.pem"
public-url = "https://media.invalid"
etcd = ["https://etcd.invalid:2379"]
host-name = "den"
etcd-prefix = "/midfs"
etcd-user = "user"
etcd-password = "password"
etcd-ca = "ca.pem"
etcd-cert = "cert.pem"
etcd-key = "key.pem"
sources = ["a", { path = "b", name = "nas", kind = "remote", hint = "shows", ignore = ["x/"] }, { path = "c", kind = "local", hint = "movies" }, { path = "d", hint = "music" }]
templates = { movie = "Films/{title}", episode = "TV/{title}/{episode}", track = "Audio/{title}" }
[[hooks]]
type = "jellyfin"
url = "http://jellyfin.invalid"
token-file = "jellyfin.token"
prefix = "/media"
[[hooks]]
type = "plex"
url = "http://plex.invalid"
token = "token"
[[hooks]]
type = "kodi"
url = "http://kodi.invalid"
user = "kodi"
password = "password"
[[hooks]]
command = ["true"]
debounce = 1
longest-wait = 2
timeout = 3`;

const CONFIGS = [
  ALL_KEYS,
  'Allow_Other = true\ndriver = "kernel"\nfull-hash = "never"\netcd = "http://etcd.invalid"',
  'full-hash = "auto"\npreset = "default"',
  'no-such-key = 1',
  'preset = "no-such-preset"',
];

const TEMPLATES = `[templates]
movie = "Films/{initial}/{title} [{year}]< {edition}>< {resolution}>< {imdb}>< {tmdb}>< {id}>"
episode = "TV/{title} {{{year}}}< {tvdb}>/<S{season}>/{episode}"
track = "Audio/{initial}/{artist}/{album}/<{disc}.><{track} >{title}"`;

test('config keys and values', async () => {
  await using installation = new Installation();
  const results = [];
  for (const config of CONFIGS) {
    installation.writeConfig(config);
    // `ls` validates the config without using its addresses.
    results.push({ config: config.split('\n'), exitStatus: (await installation.tryCli('ls')).status });
  }
  expectGolden('config-keys', results);
});

test.each([
  ['jellyfin', 'preset = "jellyfin"'],
  ['plex', 'preset = "plex"'],
  ['kodi', 'preset = "kodi"'],
  ['templates', TEMPLATES],
])('the paths of the layout "%s"', async (name, config) => {
  await using installation = new Installation();
  const { 'archive/Heat (1995).mkv': _duplicate, ...files } = SAMPLE_LIBRARY;
  writeSourceTree(`${installation.rootDirectory}/media`, { ...files, 'Ran.1985.{tmdb-11645}.mkv': {} });
  installation.writeConfig(config);
  expectGolden(`layout-${name}`, await installation.runCliJson('scan', '--dry-run', 'media'), installation);
});
