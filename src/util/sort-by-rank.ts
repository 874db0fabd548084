/** A sort key. Elements at one index have one type. Higher numbers, true and earlier strings sort first. */
export type Rank = (number | boolean | string)[];

export function compareRanks(left: Rank, right: Rank): number {
  for (const [index, value] of left.entries()) {
    const other = right[index] as typeof value;
    if (value !== other) return value < other === (typeof value === 'string') ? -1 : 1;
  }
  return 0;
}

/** Returns `values` best first. It calls `getRank` at most once for each, and is stable. */
export function sortByRank<Value>(values: Value[], getRank: (value: Value) => Rank): Value[] {
  if (values.length < 2) return values;
  return values
    .map((value) => ({ value, rank: getRank(value) }))
    .sort((left, right) => compareRanks(left.rank, right.rank))
    .map(({ value }) => value);
}
