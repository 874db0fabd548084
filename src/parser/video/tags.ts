import { FRAME_HEIGHTS, HEIGHT_PREFIXES, TAGS, type Tag, UNITS } from './keywords/tags.js';
import { type Token, type TokenList, tokenize } from './tokens.js';
import { buildTrie, followWord } from './trie.js';

interface TagMatch {
  last: Token;
  tag: Tag;
}

const RELEASE_TAG: Tag = { kind: 'release' };
const TAG_TRIE = buildTrie(TAGS);
const HEIGHT_BY_WIDTH: Record<number, number> = { 1280: 720, 1920: 1080, 3840: 2160 };

const isReleaseKind = ({ kind }: Tag): boolean =>
  kind === 'release' || kind === 'disc' || kind === 'broadcast';
export const isReleaseTag = ({ tag }: Token): boolean => tag !== undefined && isReleaseKind(tag);

/** Tokenizes `text` and sets `Token.tag`. All tokens of a multi-token tag share one `Tag` object. */
export function tokenizeWithTags(text: string): TokenList {
  const name = tokenize(text);
  for (const token of name.tokens) {
    if (token.tag) continue;
    const numeric = token.isNumber ? (matchFrameSize(token) ?? matchQuantity(token)) : undefined;
    const match = matchResolution(token) ?? numeric ?? matchKnownTag(token);
    if (!match) continue;
    const { kind, edition, resolution } = match.tag;
    const tag = { kind, edition, resolution };
    for (let part = token; part !== match.last.next; part = part.next) part.tag = tag;
  }
  return name;
}

/** `1080p`, `1080i`, `BD1080p` */
function matchResolution(first: Token): TagMatch | undefined {
  const isPrefix =
    first.next.digitCount > 2 && first.next.isAttached && first.startsWord && HEIGHT_PREFIXES.has(first.word);
  const { value, next } = isPrefix ? first.next : first;
  if (!(value >= 240 && value <= 4320) || !next.isAttached) return undefined;
  if (!/^(?:[pi]|phd|px)$/.test(next.word)) return undefined;
  return { last: next, tag: { kind: 'release', resolution: value + next.word.charAt(0) } };
}

/** `1920x1080`, but not the episode `2016x231`. */
function matchFrameSize({ value: width, next }: Token): TagMatch | undefined {
  if (!(width >= 320 && width <= 7680)) return undefined;
  const height = next.word === 'x' ? next.next : /^[*×]$/.test(next.separator) ? next : undefined;
  if (!height || !(height.value >= 240 && height.value * 3 >= width)) return undefined;
  return { last: height, tag: { kind: 'release', resolution: `${HEIGHT_BY_WIDTH[width] ?? height.value}p` } };
}

/** `700MB`, `1.4GB`, `10bit` */
function matchQuantity(token: Token): TagMatch | undefined {
  if (!token.isNumber || !token.startsWord) return undefined;
  const { next } = token;
  const hasFraction =
    token.digitCount === 1 && next.separator === '.' && next.isNumber && next.next.word === 'gb';
  const unit = hasFraction ? next.next : next;
  const isUnitAdjacent = unit.isAttached || (unit.word === 'mb' && token.digitCount > 2);
  return isUnitAdjacent && UNITS.has(unit.word) ? { last: unit, tag: RELEASE_TAG } : undefined;
}

/** Matches the longest entry of `TAGS` at `first`, ignoring punctuation: `WEB-DL`, `web.dl`, `WEBDL`. */
function matchKnownTag(first: Token): TagMatch | undefined {
  if (!first.startsWord && !first.previous.tag) return undefined;
  let match: TagMatch | undefined;
  let node = followWord(TAG_TRIE, first.word);
  for (let last = first; !last.isSentinel && node; node = followWord(node, last.word)) {
    const tag = node.value;
    // A channel count may be attached: `AAC2.0`.
    if (tag && (last.next.startsWord || (isReleaseKind(tag) && last.next.isNumber))) match = { last, tag };
    last = last.next;
    // Initials are not a tag: `D.C.`
    const isInitials =
      last.previous === first && first.word.length === 1 && last.word.length === 1 && !last.isAttached;
    if (last.separator.length > 1 || isInitials) break;
  }
  return match;
}

export function findResolution({ tokens }: TokenList, after: Token): string | undefined {
  const numericTag = tokens.find((token) => token.tag?.resolution && token.digitCount > 2);
  const resolutionTag =
    numericTag ?? tokens.find((token) => token.tag?.resolution && token.start >= after.start);
  if (resolutionTag) return resolutionTag.tag?.resolution;
  const height = tokens.find((token) => token.start > after.start && FRAME_HEIGHTS.has(token.value));
  return height && (height.next.tag || height.previous.tag) ? `${height.value}p` : undefined;
}
