import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadSettings } from '../../src/config/load-settings.js';
import { createEnvironment, createTemporaryDirectory, writeFixture } from '../support/index.ts';

const CONFIG = `preset = "plex"
settle = 0.5
allow-other = true
file-mode = "0440"
mountpoint = "Médias"
hash-hours = "23:30-6:00"

[[sources]]
path = "films"
name = "Ciné"
hint = "movies"
ignore = ["*.iso"]
`;

const loadConfigText = (text: string | Buffer, flags = {}, directory = createTemporaryDirectory()) =>
  loadSettings(
    { config: writeFixture(join(directory, 'config.toml'), text), ...flags },
    { mountpoint: true },
  );

it('reports that allow-other overrides the fuse-native driver', async () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  expect(await loadConfigText(CONFIG, { driver: 'fuse-native' })).toMatchObject({
    mount: { driver: 'kernel' },
  });
  expect(write).toHaveBeenCalledWith(expect.stringContaining('allow-other selects the kernel driver'));
});

describe('the config file', () => {
  it('resolves paths relative to its directory, and is overridden by flags', async () => {
    const directory = createTemporaryDirectory();
    expect(await loadConfigText(CONFIG, { settle: 7 }, directory)).toMatchObject({
      layout: { preset: 'plex' },
      scan: { settleSeconds: 7 },
      mount: { mountPoint: join(directory, 'Médias'), passthrough: true, allowOther: { fileMode: 0o440 } },
      analysis: { hours: { from: 1410, to: 360 } },
      sources: [{ root: join(directory, 'films'), name: 'Ciné', hint: 'movies', ignore: ['*.iso'] }],
    });
  });

  it.each([
    ['a byte-order mark and CRLF', `\ufeff${CONFIG.replaceAll('\n', '\r\n')}`],
    ['Windows-1252', Buffer.from(CONFIG, 'latin1')],
    ['UTF-16', Buffer.from(`\ufeff${CONFIG}`, 'utf16le')],
    ['blank lines and no final newline', `\n\n${CONFIG.replaceAll('\n', ' \n\n').trimEnd()}`],
    [
      'different letter case and underscores',
      CONFIG.replace('allow-other', 'Allow_Other').replace('plex', 'Plex').replace('sources', 'Sources'),
    ],
  ])('yields the same settings with %s', async (_, text) => {
    const directory = createTemporaryDirectory();
    expect(await loadConfigText(text, {}, directory)).toEqual(await loadConfigText(CONFIG, {}, directory));
  });

  it.each([
    ['preset = "plex"\nsettle = ', /config.toml, line 2: /],
    ['presett = "plex"', /key presett: there is no such key/],
    ['preset = "emby"', /key preset: expected one of "default"/],
    ['settle = "2"', /key settle: expected number/],
    ['[[sources]]\npath = "a"\n[[sources]]\nname = "b"', /key sources\[2\].path: /],
    ['[[sources]]\npath = "a"\npreset = "plex"', /key sources\[1\].preset: move it above/],
    ['[templates]\nmovie = "../{title}"', /key templates: /],
    ['allow-other = true\nallow_other = false', /allow-other.* twice/],
    ['http = "8080"', /http needs HOST:PORT/],
  ])('reports the location and cause of the error in %j', async (text, message) => {
    await expect(loadConfigText(text)).rejects.toThrow(message);
  });

  it('applies its templates to entry paths', async () => {
    const env = createEnvironment(['Heat.1995.mkv']);
    env.writeConfig(
      `sources = ["${env.sourceDirectory}"]\n[templates]\nmovie = "Films/{initial}/{title} [{year}]"`,
    );
    await env.runCli('scan');
    expect(await env.listPaths()).toEqual(['Films/H/Heat [1995].mkv']);
  });
});
