import * as z from 'zod';
import { FULL_ALGORITHMS } from './algorithms.js';
import { byteSizeSchema } from './byte-size-schema.js';
import { DRIVERS, FULL_HASH_POLICIES, PRESETS, SOURCE_HINTS } from './config-choices.js';
import { hookSchema } from './hook-config-schema.js';
import { PROVIDER_NAMES } from './metadata.js';
import { MEDIA_KIND_NAMES } from './properties.js';
import { createViewsSchema } from './view-config-schema.js';

const createEnumSchema = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z.string().trim().toLowerCase().pipe(z.enum(values));
const path = z.string().min(1);
const httpUrl = z.url({ protocol: /^https?$/ });
const seconds = z
  .number()
  .min(0)
  .max(30 * 24 * 3600);
const ownerId = z
  .int()
  .min(0)
  .max(2 ** 32 - 2);
const fileMode = z
  .string()
  .regex(/^0?[0-7]{3}$/, 'expected a quoted octal mode, such as "0440"')
  .transform((text) => Number.parseInt(text, 8));

const TIME_RANGE_PATTERN = /^([01]?\d|2[0-4]):([0-5]\d) *[-–] *([01]?\d|2[0-4]):([0-5]\d)$/;
const timeRange = z
  .string()
  .regex(TIME_RANGE_PATTERN, 'expected a time range such as "01:00-07:30"')
  .transform((text) => {
    const [, fromHour, fromMinute, toHour, toMinute] = TIME_RANGE_PATTERN.exec(text) ?? [];
    return { from: Number(fromHour) * 60 + Number(fromMinute), to: Number(toHour) * 60 + Number(toMinute) };
  });

const source = z.strictObject({
  path,
  name: z.string().trim().min(1).max(100).optional(),
  kind: createEnumSchema(['local', 'remote']).optional(),
  hint: createEnumSchema(SOURCE_HINTS).optional(),
  ignore: z.array(z.string().min(1).max(1000)).optional(),
  priority: z.int().optional(),
});

const layoutFields = {
  preset: createEnumSchema(PRESETS).optional(),
  templates: z
    .strictObject(Object.fromEntries(MEDIA_KIND_NAMES.map((kind) => [kind, z.string().optional()])))
    .optional(),
};

const metadata = z.strictObject({
  providers: z.array(createEnumSchema(PROVIDER_NAMES)),
  language: z
    .string()
    .trim()
    .regex(/^[a-z]{2}([-_][a-z]{2})?$/i, 'expected a language and an optional country, such as "de-DE"')
    .transform((text) => new Intl.Locale(text.replace('_', '-')).toString())
    .optional(),
  'tmdb-key-file': path.optional(),
  'tmdb-url': httpUrl.optional(),
  'tvmaze-url': httpUrl.optional(),
  'include-private': z.boolean().optional(),
  wait: z.number().min(0).max(3600).optional(),
  timeout: z.number().positive().max(600).optional(),
});

/** The config file. A key that has a command-line flag has the same name as the flag. */
export const configSchema = z
  .strictObject({
    state: path,
    mountpoint: path,
    sources: z.array(z.preprocess((value) => (typeof value === 'string' ? { path: value } : value), source)),

    driver: createEnumSchema(DRIVERS),
    passthrough: z.boolean(),
    'allow-other': z.boolean(),
    uid: ownerId,
    gid: ownerId,
    'file-mode': fileMode,
    'folder-mode': fileMode,
    writable: z.boolean(),
    'write-gid': ownerId,
    'write-quota': byteSizeSchema,

    ...layoutFields,
    views: createViewsSchema(layoutFields),

    settle: seconds,
    'include-incomplete': z.boolean(),
    watch: z.boolean(),
    'rescan-every': seconds,
    'poll-every': seconds,

    'full-hash': createEnumSchema(FULL_HASH_POLICIES),
    hashes: z.array(createEnumSchema(FULL_ALGORITHMS)),
    'hash-rate': z.number().positive(),
    'hash-hours': timeRange,
    probe: z.boolean(),
    'cache-size': byteSizeSchema,

    http: z.string(),
    'http-cert': path,
    'http-key': path,
    'public-url': httpUrl,

    etcd: z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string()).min(1)),
    'host-name': z.string(),
    'etcd-prefix': z.string().max(200),
    'etcd-publish-private': z.boolean(),
    'etcd-user': z.string().min(1),
    'etcd-password': z.string(),
    'etcd-ca': path,
    'etcd-cert': path,
    'etcd-key': path,

    hooks: z.array(hookSchema),
    metadata,
  })
  .partial();

export type Config = z.infer<typeof configSchema>;
