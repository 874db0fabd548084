import type { Properties, ProviderIds } from '../contracts/properties.js';
import { decodeText } from '../util/decode-text.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { isProviderId, normalizeText, parseIndex, parseYear } from './values.js';

/** Input is truncated to this size. The hints for the series precede the lines for its episodes. */
export const MAX_PLEXMATCH_BYTES = 64 * 1024;

/** Parses the `name: value` lines of a `.plexmatch` file. Undefined if it has no data. Never throws. */
export function parsePlexMatch(bytes: Uint8Array): Partial<Properties> | undefined {
  const hints = new Map<string, string | undefined>();
  for (const line of decodeText(Buffer.from(bytes)).split(/[\r\n]+/)) {
    const [, name, value] = /^([a-z]+) ?:(.*)/i.exec(line.trim()) ?? [];
    if (name) hints.set(name.toLowerCase(), normalizeText(value));
  }
  const findId = (provider: keyof ProviderIds) =>
    [hints.get(`${provider}id`), hints.get('guid')?.replace(`${provider}://`, '')].find((id) =>
      isProviderId(provider, id),
    );
  const ids = omitUndefined({ imdb: findId('imdb'), tmdb: findId('tmdb'), tvdb: findId('tvdb') });
  const properties = omitUndefined({
    title: hints.get('title') ?? hints.get('show'),
    year: parseYear(hints.get('year')),
    season: parseIndex(hints.get('season')),
    ids: Object.keys(ids).length > 0 ? ids : undefined,
  });
  return Object.keys(properties).length > 0 ? properties : undefined;
}
