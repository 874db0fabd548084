import type { Tag } from './keywords/tags.js';

/** A sequence of letters or of digits, in a doubly linked list. `S01E02` is four tokens. */
export class Token {
  /** Each end of the list is an empty sentinel that links to itself, so rules need no bounds checks. */
  previous: Token = this;
  next: Token = this;
  /** The index in `TokenList.tokens`. A sentinel has the index of the token that would follow it. */
  index = 0;
  tag: Tag | undefined;
  /** `text` in lowercase and without accents, for lookups in the keyword tables. */
  readonly word: string;
  /** The numeric value. NaN for a word, so that every comparison with it is false. */
  readonly value: number;
  /** Includes leading zeros. 0 for a word. */
  readonly digitCount: number;

  constructor(
    readonly text: string,
    readonly start: number,
    /** The punctuation and spaces between the previous token and this one. */
    readonly separator: string,
    /** The offset of the outermost opening bracket that encloses the token, if any. */
    readonly bracketStart: number | undefined,
  ) {
    const isNumber = text !== '' && isDigit(text.charCodeAt(0));
    this.word = isNumber ? text : normalizeWord(text);
    this.value = isNumber ? Number(text) : Number.NaN;
    this.digitCount = isNumber ? text.length : 0;
  }

  get end(): number {
    return this.start + this.text.length;
  }
  get isSentinel(): boolean {
    return this.text === '';
  }
  get isNumber(): boolean {
    return this.digitCount > 0;
  }
  get isPadded(): boolean {
    return this.digitCount > 1 && this.text.startsWith('0');
  }
  get isAttached(): boolean {
    return this.separator === '' && !this.isSentinel && !this.previous.isSentinel;
  }
  get startsWord(): boolean {
    return !this.isAttached && this.separator !== "'" && this.separator !== '’';
  }
  get endsWord(): boolean {
    return !this.next.isAttached;
  }
  get isBracketed(): boolean {
    return this.bracketStart !== undefined;
  }
  get opensBracket(): boolean {
    return this.isBracketed && this.previous.bracketStart !== this.bracketStart;
  }
  get closesBracket(): boolean {
    return this.isBracketed && this.next.bracketStart !== this.bracketStart;
  }
  /** True after ` - ` and its variants, such as `_-_` and `.-.`. */
  get followsDash(): boolean {
    return this.separator.length > 1 && /[-–—]/.test(this.separator);
  }
}

export interface TokenList {
  text: string;
  tokens: Token[];
  /** The sentinel after the last token. */
  end: Token;
}

/** The tokens from `first` to `last`, inclusive. */
export interface TokenSpan {
  first: Token;
  last: Token;
}

// CJK text has no spaces, so each counter character (episode, season) becomes its own token.
const COUNTER_CHARACTERS = '第話话集季期回화회기';
const CJK_CHARACTERS = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー';
const WORD_PATTERN = new RegExp(
  `[${COUNTER_CHARACTERS}]|(?:(?![${COUNTER_CHARACTERS}])[${CJK_CHARACTERS}])+|(?:(?![${CJK_CHARACTERS}0-9])[\\p{L}\\p{M}\\p{N}])+`,
  'uy',
);
export const OPENING_BRACKETS = '([{【（「';
const CLOSING_BRACKETS = ')]}】）」';

export function tokenize(text: string): TokenList {
  const tokens: Token[] = [];
  let previous = new Token('', 0, '', undefined);
  let depth = 0;
  let bracketStart: number | undefined;
  for (let offset = 0; offset < text.length;) {
    const tokenEnd = findTokenEnd(text, offset);
    if (tokenEnd > offset) {
      const separator = text.slice(previous.end, offset);
      previous = linkTokens(
        previous,
        new Token(text.slice(offset, tokenEnd), offset, separator, bracketStart),
      );
      tokens.push(previous);
      offset = tokenEnd;
      continue;
    }
    const character = text.charAt(offset);
    if (character !== ' ' && character !== '.') {
      if (OPENING_BRACKETS.includes(character) && depth++ === 0) bracketStart = offset;
      else if (depth > 0 && CLOSING_BRACKETS.includes(character) && --depth === 0) bracketStart = undefined;
    }
    offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1;
  }
  const end = linkTokens(previous, new Token('', text.length, text.slice(previous.end), undefined));
  return { text, tokens, end };
}

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const isAsciiLetter = (code: number): boolean => (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;

/** Returns `start` if no token starts there. ASCII text avoids the slow Unicode pattern. */
function findTokenEnd(text: string, start: number): number {
  let end = start;
  while (end < text.length && isDigit(text.charCodeAt(end))) end++;
  if (end > start) return end;
  while (end < text.length && isAsciiLetter(text.charCodeAt(end))) end++;
  if (end === text.length || text.charCodeAt(end) < 0x80) return end;
  WORD_PATTERN.lastIndex = start;
  return WORD_PATTERN.test(text) ? WORD_PATTERN.lastIndex : start;
}

function linkTokens(previous: Token, token: Token): Token {
  previous.next = token;
  token.previous = previous;
  token.index = previous.isSentinel ? 0 : previous.index + 1;
  return token;
}

function normalizeWord(text: string): string {
  const lower = text.toLowerCase();
  for (let index = 0; index < lower.length; index++)
    if (lower.charCodeAt(index) >= 0x80)
      return lower.normalize('NFD').replace(/\p{M}/gu, '').normalize('NFC');
  return lower;
}

/** Keeps only letters and digits, so that punctuation does not affect comparisons. */
export const normalizePhrase = (text: string): string =>
  /^[ -~]*$/.test(text)
    ? text.toLowerCase().replace(/[^a-z\d]+/g, '')
    : normalizeWord(text).replace(/[^\p{L}\p{N}]/gu, '');

/** `words` is separated by whitespace. Write a phrase with hyphens. */
export const createWordSet = (words: string): ReadonlySet<string> =>
  new Set(words.trim().split(/\s+/).map(normalizePhrase));

/** Maps each word to the key that it is listed under. */
export function createWordMap<Key extends string>(wordsByKey: Record<Key, string>): ReadonlyMap<string, Key> {
  const entries = Object.entries(wordsByKey) as [Key, string][];
  return new Map(
    entries.flatMap(([key, words]) => [...createWordSet(words)].map((word) => [word, key] as const)),
  );
}

/** Returns the tokens from `first` (inclusive) to `stop` (exclusive). */
export const sliceTokens = (name: TokenList, first: Token, stop: Token): Token[] =>
  name.tokens.slice(first.index, stop.index);

/** Applies `rule` to each token and returns the first result that is not undefined. */
export function findMatch<Match>(
  tokens: Token[],
  rule: (token: Token) => Match | undefined,
): Match | undefined {
  for (const token of tokens) {
    const match = rule(token);
    if (match !== undefined) return match;
  }
  return undefined;
}

export function getEarliestToken(first: Token, ...others: (Token | undefined)[]): Token {
  return others.reduce<Token>((min, token) => (token && token.start < min.start ? token : min), first);
}

export const containsToken = ({ first, last }: TokenSpan, { start }: Token): boolean =>
  start >= first.start && start <= last.start;
