import { getStem } from '../../../parser/file-type.js';
import { memoizeSummary, type Sibling } from '../siblings.js';
import type { VideoContext } from './context.js';

/** A name that is split at a number, or at a final letter from `a` to `d`. */
export interface NumberedName {
  prefix: string;
  text: string;
  number: number;
  suffix: string;
}

/** The siblings whose names have the same text before different numbers. */
export interface Sequence {
  members: (NumberedName & { sibling: Sibling })[];
  /** Distinct and ascending. There are at least two. */
  numbers: number[];
  hasPadding: boolean;
  hasEqualSuffixes: boolean;
}

export const YEAR = /(?<!\d)(?:19|20)\d\d(?!\d)/;

/** Later numbers are in release tags. */
const MAX_NUMBERS_PER_NAME = 6;
const NUMBER = /(?<!\d)\d{1,5}(?![\d]|[pi]\b)|[a-d]$/gi;

function splitAtNumbers(stem: string): NumberedName[] {
  return stem
    .matchAll(NUMBER)
    .take(MAX_NUMBERS_PER_NAME)
    .map(({ 0: text, index }) => ({
      prefix: stem.slice(0, index),
      text,
      number: isLetter(text) ? 'abcd'.indexOf(text.toLowerCase()) + 1 : Number(text),
      suffix: stem.slice(index + text.length),
    }))
    .toArray();
}

export const isLetter = (text: string): boolean => !/^\d/.test(text);
const getSequenceKey = ({ prefix, text }: NumberedName) => `${isLetter(text)}${prefix.toLowerCase()}`;

const listSequences = memoizeSummary((siblings) => {
  const names = siblings.flatMap((sibling) =>
    splitAtNumbers(getStem(sibling.name.normalize('NFC'))).map((name) => Object.assign(name, { sibling })),
  );
  const sequences = new Map<string, Sequence>();
  for (const [key, members] of Map.groupBy(names, getSequenceKey)) {
    const numbers = [...new Set(members.map(({ number }) => number))].sort((left, right) => left - right);
    if (numbers.length < 2) continue;
    const hasPadding = members.some(({ text }) => /^0./.test(text));
    const hasEqualSuffixes = members.every(({ suffix }) => suffix === members[0]?.suffix);
    sequences.set(key, { members, numbers, hasPadding, hasEqualSuffixes });
  }
  return sequences;
});

export type SequenceMatch = NumberedName & Sequence;

/** Finds the first number in the name of `video` that satisfies `predicate` and differs among its siblings. */
export function findSequence(
  video: VideoContext,
  predicate: (name: NumberedName) => boolean,
): SequenceMatch | undefined {
  for (const name of splitAtNumbers(video.stem).filter(predicate)) {
    const sequence = listSequences(video.siblings).get(getSequenceKey(name));
    if (sequence) return { ...name, ...sequence };
  }
  return undefined;
}

/** Returns true if at least half of the numbers in their range are present. */
export const isDense = (numbers: number[]): boolean =>
  numbers.length * 2 > (numbers.at(-1) ?? 0) - (numbers[0] ?? 0);

/** Returns true for 1, 2 and so on, with no gap. */
export const isComplete = (numbers: number[]): boolean =>
  numbers[0] === 1 && numbers.at(-1) === numbers.length;
