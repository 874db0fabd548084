import * as z from 'zod';
import type { WrittenFileLine } from '../../model/written-file.js';

const digest = z.string().regex(/^[\da-f]{64}$/);
const scope = z.enum(['file', 'season', 'work']);
const isValidPath = (path: string) =>
  path.split('/').every((name) => !/^\.{0,2}$|\0/.test(name) && Buffer.byteLength(name) <= 255);
const relativePath = z.string().max(4096).refine(isValidPath);
const label = z.string().max(255).optional();

const role = z.object({
  type: z.enum('subtitle artwork nfo audio text chapters cue backdrop theme theme-video font'.split(' ')),
  scope,
  artwork: label,
  season: z.int().optional(),
  language: label,
  flags: z.array(z.string().max(20)).optional(),
  track: z.int().optional(),
  title: label,
  name: label,
  index: z.int().optional(),
  isInSubdirectory: z.literal(true).optional(),
});

const version = z.object({
  id: z.string().min(1).max(100),
  at: z.iso.datetime(),
  blob: z.object({ sha256: digest, size: z.int().min(0) }).optional(),
  mtime: z.number(),
});

const lineSchema = z.union([
  version.extend({
    owner: z.object({ midhash: digest, fingerprint: digest, sha256: digest.optional(), copy: z.string() }),
    name: z.union([
      z.object({ role, extension: z.string().max(8) }),
      z
        .object({ scope, path: z.string().max(4096) })
        .refine(({ scope, path }) => isValidPath(scope === 'file' ? `x${path}` : path)),
    ]),
  }),
  version.extend({
    path: relativePath,
    access: z.object({ mode: z.int().min(0).max(0o444), uid: z.int(), gid: z.int() }).optional(),
  }),
  z.object({ id: z.string(), removed: z.literal(true) }),
]);

export const isWrittenFileLine = (value: unknown): value is WrittenFileLine =>
  lineSchema.safeParse(value).success;
