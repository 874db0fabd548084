import * as z from 'zod';

// Providers write an unknown value as null, an empty string or 0, and may omit any field but an id. A value
// of the wrong type is treated as unknown too, so that one odd field does not lose a whole work.

const MAX_NAME_LENGTH = 500;
const MAX_PLOT_LENGTH = 10_000;

const toOptional = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);

/** Returns one line, without the characters that XML or a terminal cannot take. */
export const cleanText = (text: string, maxLength = MAX_PLOT_LENGTH) =>
  text
    .slice(0, maxLength)
    .toWellFormed()
    .replace(/[\s\p{Cc}\ufffe\uffff]+/gu, ' ')
    .trim()
    .normalize('NFC') || undefined;

export const requiredId = z.int().positive().transform(String);
export const optionalId = toOptional(requiredId);
export const optionalImdbId = toOptional(z.string().regex(/^tt\d{7,10}$/));
export const optionalName = toOptional(z.string().transform((text) => cleanText(text, MAX_NAME_LENGTH)));
export const optionalPlot = toOptional(z.string().transform((text) => cleanText(text)));
export const optionalDate = toOptional(z.iso.date());
export const optionalCount = toOptional(z.int().min(0).max(99_999));
export const optionalMinutes = toOptional(z.number().positive());
export const optionalUrl = toOptional(z.url({ protocol: /^https?$/ }));

export const createOptionalObject = <Shape extends z.ZodRawShape>(shape: Shape) =>
  toOptional(z.object(shape));

/** Omits the invalid elements. */
export const createOptionalList = <Item>(item: z.ZodType<Item>) =>
  z
    .array(toOptional(item))
    .transform((items) => items.filter((value) => value !== undefined))
    .catch([]);

export const parseYear = (date: string | undefined) => (date ? Number.parseInt(date, 10) : undefined);

const PLACEHOLDER_TITLE =
  /^(?:tb[adc]|(?:[eé]pisode|epis[oó]dio|episodi|folge|aflevering|avsnitt|afsnit|jakso|odcinek|эпизод|серия) #?[\d.]+|\d+\. (?:bölüm|epizód|epizoda)|第 ?\d+ ?[話话集]|\d+[화회])$/iu;

/** Returns undefined for a placeholder such as `Episode 3`. */
export const omitPlaceholder = (title: string | undefined) =>
  title && !PLACEHOLDER_TITLE.test(title) ? title : undefined;
