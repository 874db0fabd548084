import { isYear } from './dates.js';
import { COUNTRIES } from './keywords/titles.js';
import { isReleaseTag, tokenizeWithTags } from './tags.js';
import { capitalizeTitle } from './title-format.js';

export interface ParsedTitle {
  title: string;
  year?: number;
  country?: string;
}

const YEAR_SUFFIX = / \((\d{4})\)$/;
const COUNTRY_SUFFIX = / \(([A-Z]{2})\)$/;

/** Parses `Title (US) (2005)`, keeping the title verbatim. Returns undefined for a release name. */
export function parseCanonicalTitle(text: string, isSeries: boolean): ParsedTitle | undefined {
  const year = YEAR_SUFFIX.exec(text);
  const beforeYear = text.slice(0, year?.index);
  const country = COUNTRY_SUFFIX.exec(beforeYear);
  const hasCountry = isSeries && COUNTRIES.has(country?.[1]?.toLowerCase() ?? '');
  const title = hasCountry ? beforeYear.slice(0, country?.index) : beforeYear;
  if (isReleaseName(title, year !== null)) return undefined;
  return {
    title: capitalizeTitle(title),
    year: year ? Number(year[1]) : undefined,
    country: hasCountry ? country?.[1] : undefined,
  };
}

/** A release name has dots for spaces, a group prefix, release tags or an unbracketed year. */
function isReleaseName(title: string, hasYear: boolean): boolean {
  if (/^\[.*\] ./.test(title) || (!title.includes(' ') && /_|\p{L}{2}\.[\p{L}\d]/u.test(title))) return true;
  const { tokens } = tokenizeWithTags(title);
  const canBeYear = (index: number) => !hasYear && index > 0;
  return (
    tokens.length === 0 ||
    tokens.some(
      (token, index) =>
        isReleaseTag(token) || (canBeYear(index) && isYear(token) && token.previous.word !== 'of'),
    )
  );
}
