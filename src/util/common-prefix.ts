/** Returns the leading components that all `paths` share. */
export function findCommonPrefix([first = [], ...others]: string[][]): string[] {
  const mismatchIndex = first.findIndex((name, depth) => others.some((other) => other[depth] !== name));
  return mismatchIndex < 0 ? first : first.slice(0, mismatchIndex);
}
