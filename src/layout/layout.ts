import { MEDIA_KIND_NAMES, type MediaKind, type Properties } from '../contracts/properties.js';
import type { LayoutChoice } from '../model/layout-choice.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import { getFieldValues } from './fields.js';
import type { TemplateField } from './kinds.js';
import { CONVENTIONS, type Conventions } from './presets.js';
import { buildSafeName, MAX_NAME_BYTES } from './safe-name.js';
import { hasField, type NamePattern, parseTemplate, renderPattern, type Template } from './template.js';

export interface Layout {
  conventions: Conventions;
  templates: Record<MediaKind, Template>;
}

/** A rendered template: the path of a file without its labels and extension. */
export interface BasePath {
  directories: string[];
  /** The depth of the work's directory in `directories`; 0 if there is none. */
  workDepth: number;
  /** The depth of the season directory; 0 if there is none. */
  seasonDepth: number;
  /** Returns the file name with `labels` and no extension, short enough for sidecars to share. */
  formatStem(labels?: string): string;
}

/** Leaves room for the longest sidecar suffix, so that a subtitle always has its video's stem. */
export const MAX_STEM_BYTES = MAX_NAME_BYTES - 40;

/** Tried in order. The first leaves room for a year and labels, so directory and file titles match. */
const TEXT_BYTE_LIMITS = [160, 120, 80, 40, 20];

/** Throws a `UserError` if a template is invalid. */
export function createLayout({ preset, templates = {} }: LayoutChoice): Layout {
  const conventions = CONVENTIONS[preset];
  const parseKind = (kind: MediaKind) => parseTemplate(kind, templates[kind] ?? conventions.templates[kind]);
  const entries = MEDIA_KIND_NAMES.map((kind) => [kind, parseKind(kind)]);
  return { conventions, templates: Object.fromEntries(entries) };
}

export function renderBasePath(properties: Properties, { conventions, templates }: Layout): BasePath {
  const template = templates[properties.kind];
  const [largestLimit = 0, ...smallerLimits] = TEXT_BYTE_LIMITS;
  const values = getFieldValues(properties, conventions, largestLimit);

  const { workTitle } = MEDIA_KINDS[properties.kind];

  const renderName = (pattern: NamePattern, versionLabels: string, maxBytes: number): string => {
    // An episode's file name needs no id, because its series directory has one.
    const isWorkName = hasField(pattern, workTitle) && !hasField(pattern, 'episode');
    const addsId = properties.needsId && isWorkName && !hasField(pattern, 'id');
    const labels = addsId ? ` ${values.id}${versionLabels}` : versionLabels;
    let text = renderPattern(pattern, values);
    for (const maxTextBytes of smallerLimits) {
      if (Buffer.byteLength(text + labels) <= maxBytes) break;
      text = renderPattern(pattern, getFieldValues(properties, conventions, maxTextBytes));
    }
    return buildSafeName(text, labels, maxBytes);
  };

  const patterns = template.directories.filter(
    (pattern, index) => index === 0 || renderPattern(pattern, values).trim(),
  );
  const getDepth = (field: TemplateField) => patterns.findIndex((pattern) => hasField(pattern, field)) + 1;
  return {
    directories: patterns.map((pattern) => renderName(pattern, '', MAX_NAME_BYTES)),
    workDepth: getDepth(workTitle),
    seasonDepth: getDepth('season'),
    formatStem: (labels = '') => renderName(template.file, labels, MAX_STEM_BYTES),
  };
}
