import type { MediaKind } from '../contracts/properties.js';
import { getNameKey } from '../parser/keys.js';
import { UserError } from '../util/errors.js';
import type { FieldValues } from './fields.js';
import { TEMPLATE_FIELDS, type TemplateField } from './kinds.js';
import { sanitizeName } from './safe-name.js';

type Segment = string | { field: TemplateField };

/** Segments that are rendered only if all of their fields have values. */
type SegmentGroup = Segment[];

/** The pattern for one path component. */
export type NamePattern = SegmentGroup[];

export interface Template {
  directories: NamePattern[];
  file: NamePattern;
}

const RESERVED_DIRECTORIES = new Set(['unsorted', 'incomplete']);

/** Matches `<optional text>`, a field with its enclosing brackets, or any single segment. */
const GROUP_PATTERN = /<([^<>]*)>| ?(?:\(\{[\w-]+\}\)|\[\{[\w-]+\}\])|\{\{|\}\}|\{[\w-]*\}|./gs;
const SEGMENT_PATTERN = /\{\{|\}\}|\{([\w-]*)\}|./gs;

/** Throws a `UserError` that quotes `text` and explains why it is invalid. */
export function parseTemplate(kind: MediaKind, text: string): Template {
  const throwError = (reason: string): never => {
    throw new UserError(`The ${kind} template ${JSON.stringify(text)} ${reason}.`);
  };

  const parseSegment = ([segment, name]: RegExpExecArray): Segment => {
    if (name !== undefined) {
      const validFields = TEMPLATE_FIELDS[kind].map((field) => `{${field}}`).join(', ');
      const field = TEMPLATE_FIELDS[kind].find((field) => field === name);
      return { field: field ?? throwError(`has an unknown field ${segment}: use ${validFields}`) };
    }
    if (/^[{}]$/.test(segment))
      throwError(
        `has an unmatched ${segment}: write a field as {title}, and a brace as ${segment}${segment}`,
      );
    if (/[<>]/.test(segment))
      throwError(`has an unmatched ${segment}: write optional text as < - {year}>, with no slash`);
    if (/[:"\\|?*\p{Cc}]/u.test(segment))
      throwError(`contains ${JSON.stringify(segment)}, which is unsafe in a file name: remove it`);
    return segment === '{{' || segment === '}}' ? segment.charAt(0) : segment;
  };

  const parsePattern = (name: string): NamePattern => {
    if (name.trim() === '')
      throwError('has an empty path component: remove the leading, trailing or repeated slash');
    if (name.trim().startsWith('.')) throwError(`has the component "${name}": it must not start with a dot`);
    return Array.from(name.matchAll(GROUP_PATTERN), ([group, optional]) =>
      Array.from((optional ?? group).matchAll(SEGMENT_PATTERN), parseSegment),
    );
  };

  const directories = text
    .replace(/\.\{ext(?:ension)?\}$/, '')
    .split('/')
    .map(parsePattern);
  const file = directories.pop() ?? [];
  const [topDirectory] = directories;
  // A constant top-level directory keeps a movie titled "Unsorted" out of `Unsorted/`.
  if (!topDirectory || hasField(topDirectory))
    return throwError('must start with a fixed directory, such as Movies/');
  const topName = sanitizeName(renderPattern(topDirectory, {}));
  if (RESERVED_DIRECTORIES.has(getNameKey(topName)))
    throwError(`starts with ${topName}, which is reserved: choose another directory`);
  if (!hasField(file)) throwError('gives every file the same name: end it with a field, such as {title}');
  return { directories, file };
}

/** If `field` is omitted, returns true if `pattern` has any field. */
export function hasField(pattern: NamePattern, field?: TemplateField): boolean {
  return pattern.some((group) =>
    group.some((segment) => typeof segment !== 'string' && (field ?? segment.field) === segment.field),
  );
}

export function renderPattern(pattern: NamePattern, values: FieldValues): string {
  let name = '';
  groups: for (const group of pattern) {
    let text = '';
    for (const segment of group) {
      const value = typeof segment === 'string' ? segment : values[segment.field];
      if (!value) continue groups;
      text += value;
    }
    name += text;
  }
  return name;
}
