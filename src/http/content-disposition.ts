/** RFC 8187 also escapes four characters that `encodeURIComponent` does not. */
const encodeExtendedValue = (text: string) =>
  encodeURIComponent(text.toWellFormed()).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** Formats an ASCII-only `Content-Disposition` value, since clients decode other header bytes differently. */
export function formatContentDisposition(type: 'inline' | 'attachment', name: string): string {
  const asciiName = name.replace(/[^ -~]/gu, '_');
  const header = `${type}; filename="${asciiName.replace(/["\\]/g, '\\$&')}"`;
  // Browsers percent-decode `filename`, so a literal `%20` needs `filename*` too.
  const isExact = asciiName === name && !/%[\da-f]{2}/i.test(name);
  return isExact ? header : `${header}; filename*=UTF-8''${encodeExtendedValue(name)}`;
}
