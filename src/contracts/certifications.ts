/** The certifications of the United States, the United Kingdom and others that do not state an age. */
const AGE_BY_CERTIFICATION = new Map([
  ...['G', 'U', 'UC', 'AL', 'TP', 'TV-Y', 'TV-G'].map((name) => [name, 0] as const),
  ['PG', 10],
  ['TV-PG', 10],
  ['M', 15],
  ['R', 17],
  ['TV-MA', 17],
  ['NC-17', 18],
  ['X', 18],
]);

/** Returns the age that orders `certification`: 13 for `PG-13`, 12 for `FSK 12`. Undefined for `NR`. */
export function getMinimumAge(certification: string): number | undefined {
  const name = certification
    .trim()
    .toUpperCase()
    .replace(/^NC ?17$/, 'NC-17');
  const age = /^[A-Z /-]*([01]?\d|2[01])(?:\+|A|-FV)?$/.exec(name)?.[1];
  return AGE_BY_CERTIFICATION.get(name) ?? (age === undefined ? undefined : Number(age));
}
