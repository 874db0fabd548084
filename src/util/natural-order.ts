let collator: Intl.Collator | undefined;

/** Orders text as people do: `E99` before `E100`. The collator is created lazily, because that is slow. */
export function compareNaturally(left: string, right: string): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(left, right);
}
