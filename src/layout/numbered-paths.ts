/** An infinite sequence of candidate paths that differ in a number in the file name. It has random access. */
export class NumberedPaths implements Iterable<string[]> {
  /** `getPath` returns the path without a number for 1. */
  constructor(readonly getPath: (number: number) => string[]) {}

  *[Symbol.iterator](): Iterator<string[]> {
    for (let number = 1; ; number++) yield this.getPath(number);
  }

  hasPath(path: string[]): boolean {
    const numbers = [1, ...(path.at(-1)?.match(/\d+/g) ?? []).map(Number)];
    return numbers.some((number) => number > 0 && this.getPath(number).join('/') === path.join('/'));
  }

  /**
   * Returns a number above `takenNumber` whose path is free, and whose predecessor is taken. The search is
   * exponential, so it calls `isTaken` once if the next number is free, and O(log n) times otherwise.
   */
  findFreeNumber(takenNumber: number, isTaken: (path: string[]) => boolean): number {
    let [low, high] = [takenNumber, takenNumber + 1];
    while (isTaken(this.getPath(high))) [low, high] = [high, high + 2 * (high - low)];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (isTaken(this.getPath(middle))) low = middle;
      else high = middle;
    }
    return high;
  }
}
