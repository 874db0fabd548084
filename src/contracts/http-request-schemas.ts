import * as z from 'zod';
import { MEDIA_KIND_NAMES } from './properties.js';

// The path parameters, query parameters and request bodies of the HTTP server.

export const MAX_PAGE_SIZE = 500;

const integer = z
  .string()
  .regex(/^\d{1,15}$/, 'expected a non-negative integer')
  .transform(Number);
const limit = integer.pipe(z.number().min(1).max(MAX_PAGE_SIZE)).default(100);
const searchText = z.string().trim().max(200);

export const pageQuerySchema = z.object({ from: integer.default(0), limit });
export type PageQuery = z.infer<typeof pageQuerySchema>;

export const browseQuerySchema = z.object({
  path: z.string().default(''),
  from: z.string().default(''),
  limit,
});
export type BrowseQuery = z.infer<typeof browseQuerySchema>;

export const searchQuerySchema = pageQuerySchema.extend({ q: searchText.min(1) });

export const worksQuerySchema = pageQuerySchema.extend({
  q: searchText.optional(),
  kind: z.enum(MEDIA_KIND_NAMES).optional(),
  order: z.enum(['title', 'newest']).optional(),
});

export const workQuerySchema = pageQuerySchema.extend({ id: integer });

export const changesQuerySchema = z.object({ since: integer.optional(), limit });
export type ChangesQuery = z.infer<typeof changesQuerySchema>;

export const lookupQuerySchema = z.object({
  midhash: z.string(),
  fingerprint: z
    .string()
    .regex(/^[\da-f]+$/)
    .optional(),
});
export type LookupQuery = z.infer<typeof lookupQuerySchema>;

export const targetQuerySchema = z.object({ path: z.string().optional(), id: z.string().optional() });
export type TargetQuery = z.infer<typeof targetQuerySchema>;

export const correctionBodySchema = z.strictObject({
  ...targetQuerySchema.shape,
  set: z.record(z.string(), z.string()),
  rule: z.boolean().optional(),
  dryRun: z.boolean().optional(),
});

export const signInBodySchema = z.object({ token: z.string().trim() });

export const stremioExtraSchema = z.object({
  search: z.string().max(200).optional(),
  skip: z.coerce.number().int().min(0).default(0),
});

export interface CidParams {
  cid: string;
}

/** A link carries its token in the path or in the query string. */
export interface TokenParams {
  token?: unknown;
}

export interface StremioParams {
  resource: string;
  type: string;
  id: string;
  extra?: string;
}
