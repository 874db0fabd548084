import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const PROJECT_ROOT = join(import.meta.dirname, '../..');

const findFiles = (...patterns) => globSync(patterns, { cwd: PROJECT_ROOT });
const readText = (file) => readFileSync(join(PROJECT_ROOT, file), 'utf8');

/** Omits fenced code blocks, where a shell comment would be mistaken for a heading. */
const readProse = (file) => readText(file).replace(/^ *```[\s\S]*?^ *```/gm, '');

/** Returns the anchors that GitHub generates for the headings of `file`. */
function listAnchors(file) {
  return (readProse(file).match(/(?<=^#+ ).+/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function isValidLink(sourceFile, link) {
  const [path, anchor] = link.split('#');
  const targetFile = path ? join(dirname(sourceFile), path) : sourceFile;
  return existsSync(join(PROJECT_ROOT, targetFile)) && (!anchor || listAnchors(targetFile).includes(anchor));
}

test.each(['README.md', 'CONTRIBUTING.md', ...findFiles('docs/*.md')])(
  'every relative link and anchor in %s resolves',
  (file) => {
    const relativeLinks = readProse(file).match(/(?<=\]\()(?![a-z]+:)[^)\s]+/g) ?? [];
    expect(relativeLinks.filter((link) => !isValidLink(file, link))).toEqual([]);
  },
);

test('every docs/ page named in the source, the benchmarks or the systemd files exists', () => {
  const pages = findFiles('{src,bench}/**/*.{ts,tsx}', 'systemd/**/*.*').flatMap(
    (file) => readText(file).match(/docs\/[\w-]+\.md/g) ?? [],
  );
  expect(pages).toContain('docs/configuration.md');
  expect(pages.filter((page) => !existsSync(join(PROJECT_ROOT, page)))).toEqual([]);
});
