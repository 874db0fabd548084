import { expect, test } from 'vitest';
import { parseMountOptions, splitSources } from '../../src/cli/mount-helper/options.ts';

test.each([
  ['rw,nosuid,nodev,noexec,user=ann,_netdev,nofail,relatime,X-mount.mkdir,comment=a', {}],
  [
    'allow_other,Preset=Jellyfin,uid=1000,settle=0.5',
    { 'allow-other': true, preset: 'jellyfin', uid: 1000, settle: 0.5 },
  ],
  [
    'no-passthrough,nowatch,probe=off,include-incomplete=1',
    { passthrough: false, watch: false, probe: false, 'include-incomplete': true },
  ],
  [
    'file-mode=0440,host-name=42,etcd-password="a,b=c"',
    { 'file-mode': 0o440, 'host-name': '42', 'etcd-password': 'a,b=c' },
  ],
  [
    'hashes=md5:crc32,hashes=sha1,http=127.0.0.1:80',
    { hashes: ['md5', 'crc32', 'sha1'], http: '127.0.0.1:80' },
  ],
  ['etcd=http://a:2379,etcd=http://b:2379', { etcd: ['http://a:2379', 'http://b:2379'] }],
  ['hash-hours=01:00-07:30,preset=plex,preset=kodi', { 'hash-hours': { from: 60, to: 450 }, preset: 'kodi' }],
  ['metadata.wait=5,metadata.providers=tvmaze', { metadata: { wait: 5, providers: ['tvmaze'] } }],
  ['rw,writable,cache-size=2GB', { writable: true, 'cache-size': 2e9 }],
  ['ro,writable', { writable: false }],
  ['templates.movie=Films/{title}', { templates: { movie: 'Films/{title}' } }],
  [
    'state=relative,sources=/a:/b',
    { state: `${process.cwd()}/relative`, sources: [{ path: '/a' }, { path: '/b' }] },
  ],
])('the options %s are config keys', (options, expected) => {
  expect(parseMountOptions(options).overrides).toStrictEqual(expected);
});

test.each([
  ['colour', 'unknown mount option "colour"'],
  ['nopreset', 'unknown mount option "nopreset"'],
  ['constructor=1', 'unknown mount option "constructor"'],
  ['state', 'the mount option state needs a value'],
  ['preset=emby', 'mount option preset: expected one of'],
  ['settle=-1', 'mount option settle: Too small'],
  ['settle=', 'mount option settle: expected number'],
  ['watch=maybe', 'mount option watch: expected boolean'],
  ['templates.film=x', 'mount option templates.film: there is no such key'],
  ['remount,rw', 'a remount cannot change the options'],
])('the option %s is rejected', (options, message) => {
  expect(() => parseMountOptions(options)).toThrow(message);
});

test.each([
  ['/srv/a:/srv/b', ['/srv/a', '/srv/b']],
  ['/srv/Alien: Covenant:/srv/b:', ['/srv/Alien: Covenant', '/srv/b']],
  ['a:b', ['a', 'b']],
  ['none', []],
])('the source %s is split', (source, expected) => {
  expect(splitSources(source)).toEqual(expected);
});
