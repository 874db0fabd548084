import { DOMParser, type Element, onWarningStopParsing } from '@xmldom/xmldom';
import { decodeBuffer } from 'encoding-sniffer';
import { MidfsError } from '../../util/errors.js';

export const DAV_NAMESPACE = 'DAV:';

/** Limits the response size, since each requested property is repeated for every entry of a listing. */
const MAX_PROPERTY_COUNT = 100;
const MAX_PROPERTY_NAME_LENGTH = 200;

export interface PropertyName {
  namespace: string;
  name: string;
}

/** Selects all properties, only their names, or the listed properties. */
export type PropfindRequest = 'allprop' | 'propname' | PropertyName[];

const createBodyError = (reason: string) => new MidfsError('bad-request', `the PROPFIND body ${reason}`);

const isDavElement = (element: Element, ...names: string[]) =>
  element.namespaceURI === DAV_NAMESPACE && names.includes(element.localName ?? '');

function parseRootElement(text: string): Element | null {
  if (text.includes('<!DOCTYPE')) throw createBodyError('must not contain a DOCTYPE');
  try {
    return new DOMParser({ onError: onWarningStopParsing }).parseFromString(text, 'text/xml').documentElement;
  } catch {
    throw createBodyError('is not well-formed XML');
  }
}

/** Parses a PROPFIND request body. An empty body means `allprop`. */
export function parsePropfindBody(body: Buffer | undefined): PropfindRequest {
  const text = body ? decodeBuffer(body, { defaultEncoding: 'utf-8' }).trim() : '';
  if (text === '') return 'allprop';
  const root = parseRootElement(text);
  if (!root || !isDavElement(root, 'propfind'))
    throw createBodyError('must have a DAV:propfind root element');
  const [selector, extraSelector] = [...root.children].filter((child) =>
    isDavElement(child, 'allprop', 'propname', 'prop'),
  );
  if (!selector || extraSelector)
    throw createBodyError('must contain exactly one of allprop, propname and prop');
  if (selector.localName !== 'prop') return selector.localName as PropfindRequest;
  const names = [...selector.children].map(({ namespaceURI, localName }) => ({
    namespace: namespaceURI ?? '',
    name: localName ?? '',
  }));
  if (
    names.length > MAX_PROPERTY_COUNT ||
    names.some(({ namespace, name }) => (namespace + name).length > MAX_PROPERTY_NAME_LENGTH)
  )
    throw createBodyError(
      `must list at most ${MAX_PROPERTY_COUNT} properties of at most ${MAX_PROPERTY_NAME_LENGTH} characters each`,
    );
  return names;
}
