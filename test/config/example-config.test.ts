import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { loadSettings } from '../../src/config/load-settings.js';
import { configSchema } from '../../src/contracts/config-schema.js';
import { createTemporaryDirectory, PROJECT_DIRECTORY, writeFixture } from '../support/index.ts';

const EXAMPLE_PATH = join(PROJECT_DIRECTORY, 'systemd/config.toml');
const uncommentedExample = readFileSync(EXAMPLE_PATH, 'utf8').replace(/^#(?=[a-z[])/gm, '');

function listSchemaKeys(schema: z.core.JSONSchema.JSONSchema, prefix = ''): string[] {
  const { properties = {}, items = [], anyOf = [], oneOf = [] } = schema;
  const listNestedKeys = (child: unknown, path: string) => listSchemaKeys(child as typeof schema, path);
  return [
    ...Object.entries(properties).flatMap(([key, child]) => [
      prefix + key,
      ...listNestedKeys(child, `${prefix}${key}.`),
    ]),
    ...[items, anyOf, oneOf].flat().flatMap((child) => listNestedKeys(child, prefix)),
  ];
}

function listTableKeys(value: unknown, prefix = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => listTableKeys(item, prefix));
  return Object.entries(typeof value === 'object' && value ? value : {}).flatMap(([key, child]) => [
    prefix + key,
    ...listTableKeys(child, `${prefix}${key}.`),
  ]);
}

test('the example config sets a mount point and enables no network service', async () => {
  const settings = await loadSettings({ config: EXAMPLE_PATH }, { mountpoint: true });
  expect(settings).toMatchObject({ sources: [], hooks: [], http: undefined, cluster: undefined });
  expect(settings.mount).toEqual({ mountPoint: '/srv/midfs/library', driver: 'kernel', passthrough: true });
});

test('the example config loads with every line uncommented, and its stated defaults are the real ones', async () => {
  const directory = createTemporaryDirectory();
  const settings = await loadSettings({
    config: writeFixture(join(directory, 'config.toml'), uncommentedExample),
  });
  const defaults = await loadSettings({ config: EXAMPLE_PATH });
  expect(settings.scan).toEqual(defaults.scan);
  expect(settings.analysis).toEqual({
    ...defaults.analysis,
    maxBytesPerSecond: 50e6,
    hours: { from: 60, to: 450 },
  });
  expect(settings.hooks.map(({ type }) => type)).toEqual(['jellyfin', 'plex', 'kodi', 'command']);
  const timing = { debounce: 10, 'longest-wait': 120, timeout: 60 };
  expect(settings.hooks).toMatchObject([{ 'token-file': join(directory, 'jellyfin.token') }, timing, {}, {}]);
});

test('the example config contains every key of the schema', () => {
  const schemaKeys = new Set(listSchemaKeys(z.toJSONSchema(configSchema, { unrepresentable: 'any' })));
  expect(schemaKeys).toContain('hooks.token-file');
  expect(schemaKeys).toContain('sources.ignore');
  expect(new Set(listTableKeys(parse(uncommentedExample)))).toEqual(schemaKeys);
});
