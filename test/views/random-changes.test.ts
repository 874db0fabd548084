import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { listItemTags } from '../../dist/catalog/tags.js';
import { TestEnvironment } from '../support/index.ts';

const MEDIA = [
  'Bluey/Bluey.S01E01.mkv',
  'Bluey/Bluey.S01E02.mkv',
  'Bluey/Bluey.S02E01.mkv',
  'Heat.1995/Heat.1995.720p.mkv',
  'Heat.1995/Heat.1995.2160p.mkv',
];
const SIDECARS = [
  'Bluey/poster.jpg',
  'Bluey/season02-poster.jpg',
  'Bluey/Bluey.S01E01.en.srt',
  'Heat.1995/poster.jpg',
  'Heat.1995/Heat.1995.2160p.en.srt',
];
const FIELDS = [{ tags: 'kids' }, { tags: '' }, { hidden: 'true' }, { hidden: 'false' }, { title: 'Other' }];
const LIVE_VIEW = { name: 'live', filter: { tag: ['kids'] } };

const step = fc.oneof(
  fc.record({ toggledPath: fc.constantFrom(...MEDIA, ...SIDECARS) }),
  fc.record({ path: fc.constantFrom(...MEDIA), fields: fc.constantFrom(...FIELDS) }),
  fc.record({ path: fc.constantFrom(...MEDIA), fields: fc.constant(FIELDS[0]), isRule: fc.boolean() }),
);

it('after any changes, a view lists the same items as one that is built from scratch', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 16 }), async (steps) => {
    await using env = new TestEnvironment([...MEDIA, ...SIDECARS, 'Up.2009.mkv']);
    const indexer = await env.openIndexer();
    const { catalog, library } = indexer;
    const presentPaths = new Set([...MEDIA, ...SIDECARS]);
    const listEntries = (inodes) => Object.values(inodes).map((inode) => catalog.entries.findByInode(inode));
    const describeEntries = (entries) => entries.map(({ itemId }) => itemId).sort();
    await indexer.configureViews(LIVE_VIEW);
    await indexer.scanSource({ settleSeconds: 0 });
    for (const [index, { toggledPath, path, fields, isRule }] of steps.entries()) {
      if (!toggledPath) {
        if (presentPaths.has(path)) library.setCorrections([indexer.getCopy(path).id], fields, { isRule });
      } else {
        if (presentPaths.delete(toggledPath)) rmSync(env.resolveSourcePath(toggledPath));
        else if (presentPaths.add(toggledPath)) env.writeSourceFile(toggledPath);
        await indexer.scanSource({ settleSeconds: 0 });
      }
      const liveEntries = listEntries(indexer.getViewInodes('live'));
      const isTagged = (entry) => !entry.ownerItemId && listItemTags(catalog, entry).includes('kids');
      expect(describeEntries(liveEntries.filter(({ ownerItemId }) => !ownerItemId))).toEqual(
        describeEntries(listEntries(indexer.getInodesByPath()).filter(isTagged)),
      );
      await indexer.configureViews(LIVE_VIEW, { ...LIVE_VIEW, name: `new ${index}` });
      expect(describeEntries(liveEntries)).toEqual(
        describeEntries(listEntries(indexer.getViewInodes(`new ${index}`))),
      );
    }
  });
  await fc.assert(property, { seed: 15, numRuns: 5 });
});
