import * as z from 'zod';
import { viewNameSchema } from './view-config-schema.js';

const seconds = z
  .number()
  .min(0)
  .max(24 * 3600);

/** Checked in advance, because the error that `fetch` throws for an invalid header includes the token. */
export const HOOK_TOKEN_PATTERN = /^[\w.~+/=-]+$/;

function isBaseUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, search, hash } = new URL(text);
  return /^https?:$/.test(protocol) && !(username || password || search || hash);
}

const commonFields = {
  view: viewNameSchema.optional(),
  debounce: seconds.default(10),
  'longest-wait': seconds.default(120),
  timeout: seconds.positive().default(60),
};

const serverFields = {
  ...commonFields,
  url: z
    .string()
    .trim()
    .refine(isBaseUrl, 'expected an address such as "http://127.0.0.1:8096", with no password or query'),
  prefix: z.string().min(1).optional(),
};

const tokenHook = z
  .strictObject({
    type: z.enum(['jellyfin', 'plex']),
    ...serverFields,
    token: z
      .string()
      .trim()
      .regex(HOOK_TOKEN_PATTERN, 'expected only the token, with no spaces or quotes')
      .optional(),
    'token-file': z.string().min(1).optional(),
  })
  .refine((hook) => !hook.token !== !hook['token-file'], 'give either token or token-file');

const kodiHook = z.strictObject({
  type: z.literal('kodi'),
  ...serverFields,
  user: z.string().default('kodi'),
  password: z.string().optional(),
});

const commandHook = z.strictObject({
  type: z.literal('command'),
  ...commonFields,
  command: z
    .array(z.string(), 'expected a list such as ["/usr/local/bin/notify", "--quiet"]')
    .refine(([program]) => Boolean(program), 'expected a program as the first item'),
});

function normalizeHookType(table: unknown): unknown {
  if (typeof table !== 'object' || table === null) return table;
  if ('type' in table) return { ...table, type: String(table.type).trim().toLowerCase() };
  return 'command' in table ? { ...table, type: 'command' } : table;
}

/** One `[[hooks]]` table of the config. Times are in seconds. */
export const hookSchema = z.preprocess(
  normalizeHookType,
  z.discriminatedUnion('type', [tokenHook, kodiHook, commandHook], {
    error: 'expected a table with a command, or with the type "jellyfin", "plex" or "kodi"',
  }),
);

export type HookConfig = z.infer<typeof hookSchema>;
export type TokenHookConfig = z.infer<typeof tokenHook>;
export type KodiHookConfig = z.infer<typeof kodiHook>;
export type CommandHookConfig = z.infer<typeof commandHook>;
