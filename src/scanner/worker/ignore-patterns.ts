import { type BytePath, decodePath, getBaseName } from '../../util/byte-path.js';

/** `path` is relative to the source root. */
export type IgnoreMatcher = (path: BytePath) => boolean;

let cachedMatcher: { key: string; isIgnored: IgnoreMatcher } = { key: '', isIgnored: () => false };

/** As in `.gitignore`, a pattern with no slash, or only a trailing one, matches a name at any depth. */
export async function compileIgnorePatterns(patterns: string[]): Promise<IgnoreMatcher> {
  const key = patterns.join('\0');
  if (key === cachedMatcher.key) return cachedMatcher.isIgnored;
  const { default: picomatch } = await import('picomatch');
  const globs = patterns.map((pattern) => pattern.normalize('NFC').replace(/\/+$/, '')).filter(Boolean);
  const createMatcher = (isAnchored: boolean) =>
    picomatch(
      globs.filter((glob) => glob.includes('/') === isAnchored).map((glob) => glob.replace(/^\/+/, '')),
      { dot: true, nocase: true, nonegate: true },
    );
  const [matchesPath, matchesName] = [createMatcher(true), createMatcher(false)];
  const normalizePath = (path: BytePath) => decodePath(path).normalize('NFC');
  cachedMatcher = {
    key,
    isIgnored: (path) => matchesName(normalizePath(getBaseName(path))) || matchesPath(normalizePath(path)),
  };
  return cachedMatcher.isIgnored;
}
