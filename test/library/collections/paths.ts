import { expect, test } from 'vitest';
import { createLayout, listCandidatePaths } from '../../../src/layout/index.js';
import { getExtension, parsePath } from '../../../src/parser/index.js';

const LAYOUT = createLayout({ preset: 'default' });

/** Declares a test for each `[source path, expected path]` pair whose path is the only evidence. No scan runs. */
export function testPaths(pairs: [string, string | RegExp][]): void {
  test.each(pairs)('%s', (path, expected) => {
    // The source's own name counts only as a category, so other names are not parsed.
    const properties = parsePath(path.replace(/^(?:dl|m|nas|v)\//, ''));
    const [names] = listCandidatePaths({ properties, extension: getExtension(path), contentTag: '' }, LAYOUT);
    const actual = properties.certainty === 'guess' ? `Unsorted/${path}` : names.join('/');
    expect(actual).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  });
}
