import * as z from 'zod';
import { type JournalLine, RULE_SCOPES } from './corrections.js';
import { EXTRA_TYPES, MEDIA_KIND_NAMES } from './properties.js';

// Import this module lazily: zod is slow to load.

const digest = z.hex().length(64).toLowerCase();

const boundedCount = z.int().min(0).max(99_999);
const BOUNDED_VALUES = {
  text: z.string().min(1).max(1024),
  name: z.string().max(1024),
  count: boundedCount,
  counts: z.array(boundedCount).min(1).max(1000),
  date: z.iso.date() as z.ZodType<string>,
};
type ValueSchemas = typeof BOUNDED_VALUES;

const createPropertiesSchema = ({ text, name, count, counts, date }: ValueSchemas) =>
  z.object({
    kind: z.enum(MEDIA_KIND_NAMES),
    title: name.optional(),
    year: count.optional(),
    country: text.optional(),
    season: count.optional(),
    episodes: counts.optional(),
    absolute: counts.optional(),
    date: date.optional(),
    edition: text.optional(),
    part: count.optional(),
    resolution: text.optional(),
    ids: z.object({ imdb: text.optional(), tmdb: text.optional(), tvdb: text.optional() }).optional(),
    extra: z.object({ type: z.enum(EXTRA_TYPES), name: name }).optional(),
    discPath: z.string().max(4096).optional(),
    artist: text.optional(),
    album: text.optional(),
    disc: count.optional(),
    side: text.optional(),
    track: count.optional(),
    author: text.optional(),
    chapter: text.optional(),
    channel: text.optional(),
    videoId: text.optional(),
    competition: text.optional(),
  });

/** For the classifications that peers publish. */
export const propertiesSchema = createPropertiesSchema(BOUNDED_VALUES);

/** A stored correction must always load again, whatever a name, a tag or an earlier release put in it. */
const storedPropertiesSchema = createPropertiesSchema({
  text: z.string(),
  name: z.string(),
  count: z.int().min(0),
  counts: z.array(z.int().min(0)),
  date: z.string(),
});

const fingerprint = z.hex().min(2).max(64).toLowerCase();
const commonFields = { id: z.string().min(1).max(100), at: z.iso.datetime() };
const removalSchema = z.object({
  ...commonFields,
  removed: z.literal(true),
  midhash: digest.optional(),
  fingerprint: fingerprint.optional(),
});
const referenceFields = {
  midhash: digest,
  fingerprint,
  sha256: digest.optional(),
  copy: z.string(),
};
const ruleSchema = z
  .object({
    ...commonFields,
    scope: z.enum(RULE_SCOPES),
    since: z.iso.datetime(),
    work: storedPropertiesSchema.optional(),
    from: z.object({ season: z.int().min(0), episode: z.int().min(0) }).optional(),
    ...referenceFields,
    typed: z.record(z.string(), z.string()),
    except: z.array(digest).optional(),
  })
  .refine(
    ({ scope, work, from, copy }) =>
      Boolean(work) === (scope === 'work' || scope === 'numbering') &&
      Boolean(from) === (scope === 'numbering') &&
      (scope !== 'directory' || copy.endsWith('/')),
    'work, from or copy does not suit the scope',
  );
const correctionSchema = z.object({
  ...commonFields,
  ...referenceFields,
  replaces: storedPropertiesSchema,
  spares: z.array(storedPropertiesSchema),
  typed: z.record(z.string(), z.string()),
  typedAt: z.record(z.string(), z.iso.datetime()).optional(),
  properties: storedPropertiesSchema.nullable(),
});

function selectSchema(value: unknown) {
  if (value instanceof Object && 'removed' in value) return removalSchema;
  return value instanceof Object && 'scope' in value ? ruleSchema : correctionSchema;
}

/** Returns the validated correction, rule or removal, or an error message. */
export function validateJournalLine(value: unknown): JournalLine | string {
  const result = selectSchema(value).safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  return `${issue?.path.join('.') || 'the line'}: ${issue?.message}`;
}

/** Parses a journal or an export. Returns the valid lines, and an error message for each invalid line. */
export function parseJournalLines(content: string): { lines: JournalLine[]; errors: string[] } {
  const lines: JournalLine[] = [];
  const errors: string[] = [];
  for (const [index, line] of content.split(/\r\n?|\n/).entries()) {
    if (!line.trim()) continue;
    // Trimming also removes the byte-order mark of a concatenated file.
    const result = parseJournalLine(line.trim());
    if (typeof result === 'string') errors.push(`line ${index + 1}: ${result}`);
    else lines.push(result);
  }
  return { lines, errors };
}

function parseJournalLine(line: string): JournalLine | string {
  try {
    return validateJournalLine(JSON.parse(line));
  } catch {
    return 'invalid JSON';
  }
}
