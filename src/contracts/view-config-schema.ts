import * as z from 'zod';
import { getMinimumAge } from './certifications.js';
import { MEDIA_KIND_NAMES } from './properties.js';

const MAX_VIEW_COUNT = 100;
/** Valid as a directory name on every client, including Windows over WebDAV. */
const VIEW_NAME_PATTERN = /^(?!\.)[^/\\:*?"<>|\p{Cc}]+(?<!\.)$/u;

const text = z.string().trim().normalize('NFC').min(1, 'expected a value that is not empty').max(200);
const year = z.int().min(1000, 'expected a year of four digits').max(9999, 'expected a year of four digits');
const height = z.int().positive();

function isLanguageCode(value: string): boolean {
  const code = /^([a-z]{2,3})(?:[-_]\w+)?$/i.exec(value)?.[1];
  return !!code && !!new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(code);
}

/** One value stands for a list of one. */
const createListSchema = <Item extends z.ZodType>(item: Item) =>
  z.preprocess(
    (value) => (Array.isArray(value) ? value : [value]),
    z.array(item).min(1, 'expected at least one value'),
  );

const filterSchema = z
  .strictObject({
    kind: createListSchema(text.toLowerCase().pipe(z.enum(MEDIA_KIND_NAMES))),
    source: createListSchema(text),
    tag: createListSchema(text.regex(/^[^,]*$/, 'expected a list such as ["kids", "holiday"]')),
    genre: createListSchema(text),
    'min-year': year,
    'max-year': year,
    'min-height': height,
    'max-height': height,
    'audio-language': createListSchema(
      text.refine(isLanguageCode, 'expected a language code such as "en" or "ger"'),
    ),
    'max-certification': z.coerce
      .string()
      .refine(
        (value) => getMinimumAge(value) !== undefined,
        'expected a certification such as "PG", "TV-14" or "12"',
      ),
    'added-within-days': z.number().positive(),
  })
  .partial()
  .superRefine((filter, context) => {
    for (const name of ['year', 'height'] as const)
      if ((filter[`min-${name}`] ?? 0) > (filter[`max-${name}`] ?? Number.POSITIVE_INFINITY))
        context.addIssue({ code: 'custom', path: [`min-${name}`], message: `it is above max-${name}` });
  });

export const viewNameSchema = text
  .regex(VIEW_NAME_PATTERN, 'expected a directory name with none of / \\ : * ? " < > | and no outer dot')
  .refine((name) => Buffer.byteLength(name) <= 100, 'expected at most 100 bytes');

/** The `[[views]]` tables. `layoutFields` are the keys that they share with the top level of the config. */
export const createViewsSchema = <Fields extends z.ZodRawShape>(layoutFields: Fields) =>
  z
    .array(
      z.strictObject({ name: viewNameSchema, filter: filterSchema.default({}), ...layoutFields }),
      'expected tables that start with [[views]]',
    )
    .max(MAX_VIEW_COUNT);

/** An item is listed if it satisfies every key. It satisfies a list by having any of the values. */
export type ViewFilter = z.infer<typeof filterSchema>;
