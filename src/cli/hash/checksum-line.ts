const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r' };

/** Escapes `path` as coreutils does: if it contains an escape, the line starts with a backslash. */
function formatEscapedLine(path: string | Buffer, prefix: string, suffix: string): Buffer {
  // Latin-1 maps each byte to one character and back, so it preserves any name.
  const name = Buffer.from(path).toString('latin1');
  const escaped = name.replace(/[\\\n\r]/g, (character) => ESCAPES[character] ?? character);
  return Buffer.from(`${escaped === name ? '' : '\\'}${prefix}${escaped}${suffix}\n`, 'latin1');
}

/** Returns the line `DIGEST  PATH`, exactly as `sha256sum` prints it. */
export const formatChecksumLine = (digest: string, path: string | Buffer): Buffer =>
  formatEscapedLine(path, `${digest}  `, '');

/** Returns the line `ALGORITHM (PATH) = DIGEST`, as `sha256sum --tag` prints it. */
export const formatTaggedLine = (algorithm: string, digest: string, path: string | Buffer): Buffer =>
  formatEscapedLine(path, `${algorithm.toUpperCase()} (`, `) = ${digest}`);
