import type { EntryVersionRow } from '../../catalog/queries/browsing.js';
import { buildEtags, formatHttpDate } from '../conditional-requests.js';
import { getMediaType } from '../media-type.js';
import { DAV_NAMESPACE, type PropertyName, type PropfindRequest } from './propfind.js';

// The XML is built by concatenation, since a DOM would dominate the time of a large listing.

export const XML_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n';
export const MULTISTATUS_START = `${XML_DECLARATION}<D:multistatus xmlns:D="DAV:">\n`;
export const MULTISTATUS_END = '</D:multistatus>\n';

const XML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Replaces control characters, most of which XML cannot represent. The `href` keeps the exact name. */
const escapeXml = (text: string) =>
  text.replace(/[&<>"\p{Cc}\ufffe\uffff]/gu, (character) => XML_ENTITIES[character] ?? '\ufffd');

/** Returns undefined if the entry lacks the property, as a directory lacks `getcontentlength`. */
type PropertyGetter = (row: EntryVersionRow) => string | undefined;

const PROPERTY_GETTERS = new Map<string, PropertyGetter>([
  ['displayname', ([, name]) => escapeXml(name)],
  ['resourcetype', ([, , size]) => (size === null ? '<D:collection/>' : '')],
  ['getcontentlength', ([, , size]) => size?.toString()],
  ['getcontenttype', ([, name, size]) => (size === null ? undefined : getMediaType(name))],
  ['getlastmodified', ([, , , mtime]) => formatHttpDate(mtime)],
  [
    'getetag',
    ([inode, , , , mtime, ctime, sha256]) =>
      mtime === null && sha256 === null
        ? undefined
        : buildEtags(inode, { mtime: mtime ?? 0, ctime: ctime ?? 0 }, sha256)[0],
  ],
]);

const formatEmptyElement = ({ namespace, name }: PropertyName) =>
  namespace === DAV_NAMESPACE ? `<D:${name}/>` : `<${name} xmlns="${escapeXml(namespace)}"/>`;

const formatPropstat = (elements: string, status: string) =>
  `<D:propstat><D:prop>${elements}</D:prop><D:status>HTTP/1.1 ${status}</D:status></D:propstat>`;

/** Returns a formatter of `response` elements, which adds a trailing slash to a directory's `href`. */
export function createResponseFormatter(request: PropfindRequest) {
  const isExplicitList = typeof request !== 'string';
  const names = isExplicitList
    ? request
    : [...PROPERTY_GETTERS.keys()].map((name) => ({ namespace: DAV_NAMESPACE, name }));
  const requestedProperties = names.map((property) => ({
    name: property.name,
    emptyElement: formatEmptyElement(property),
    getValue: property.namespace === DAV_NAMESPACE ? PROPERTY_GETTERS.get(property.name) : undefined,
  }));
  return (href: string, row: EntryVersionRow): string => {
    let [foundXml, missingXml] = ['', ''];
    for (const { name, emptyElement, getValue } of requestedProperties) {
      const value = getValue?.(row);
      if (value === undefined) missingXml += isExplicitList ? emptyElement : '';
      else
        foundXml += value === '' || request === 'propname' ? emptyElement : `<D:${name}>${value}</D:${name}>`;
    }
    const trailingSlash = row[2] === null && !href.endsWith('/') ? '/' : '';
    const foundPropstat = foundXml || !missingXml ? formatPropstat(foundXml, '200 OK') : '';
    return `<D:response><D:href>${href}${trailingSlash}</D:href>${foundPropstat}${missingXml && formatPropstat(missingXml, '404 Not Found')}</D:response>\n`;
  };
}
