import { isDeepStrictEqual } from 'node:util';
import {
  type Entry,
  ROOT_INODE,
  VIEWS_DIRECTORY_NAME,
  VIEWS_DIRECTORY_VIEW_ID,
  type View,
} from '../model/entry.js';
import type { ViewSetting } from '../model/settings.js';
import { getNameKey } from '../parser/keys.js';
import { UsageError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { TreeWriter } from './tree-writer.js';

/** Not a stored view: it lets a `TreeWriter` write `Views/` and the roots in it. */
export const VIEWS_DIRECTORY: View = {
  id: VIEWS_DIRECTORY_VIEW_ID,
  name: VIEWS_DIRECTORY_NAME,
  rootInode: ROOT_INODE,
  filter: null,
  isComplete: 1,
};

/**
 * Makes the views and their root directories match `settings`, and marks those whose files must be filtered
 * again. `tree` writes `Views/`. A removed view keeps its rows, so that it regains its inodes if it returns.
 */
export function updateViewList(tree: TreeWriter, settings: ViewSetting[]): void {
  const { entries, views } = tree.catalog;
  const storedViews = views.listNamedViews();
  if (settings.length > 0) assertDirectoryIsFree(tree);
  tree.catalog.filtering.setTriggers(settings.length > 0);
  for (const view of storedViews) {
    if (view.filter === null || settings.some(({ name }) => name === view.name)) continue;
    tree.hideEntry(entries.findByInode(view.rootInode) as Entry);
    views.updateView(view.id, { filter: null, isComplete: 0 });
  }
  for (const setting of settings) {
    const rootInode = tree.ensureDirectoryPath([VIEWS_DIRECTORY_NAME, setting.name]);
    const view = storedViews.find(({ name }) => name === setting.name);
    if (view) updateView(tree, { ...view, rootInode }, setting);
    else views.insertView(setting, rootInode);
  }
}

function assertDirectoryIsFree({ catalog, view }: TreeWriter): void {
  const holder = catalog.entries.findByNameKey(ROOT_INODE, getNameKey(VIEWS_DIRECTORY_NAME));
  if (holder && holder.viewId !== view.id)
    throw new UsageError(`views cannot be added, because the library has files in ${VIEWS_DIRECTORY_NAME}/`, {
      remedy: 'start the templates with another directory, and run "midfs relayout --apply"',
    });
}

function updateView(
  { catalog: { views } }: TreeWriter,
  view: View,
  { name, layout, filter }: ViewSetting,
): void {
  const wasRemoved = view.filter === null;
  if (!isDeepStrictEqual(JSON.parse(views.getLayout(view.id)), layout)) {
    views.setLayout(view.id, layout);
    if (wasRemoved) views.deleteViewLayouts(view.id);
    else
      logMessage(
        `the new layout of the view ${name} applies to new works; "midfs relayout" renames the others`,
      );
  }
  // A source may have been renamed.
  const isUnchanged = !filter.source && isDeepStrictEqual(JSON.parse(view.filter ?? 'null'), filter);
  const isComplete = isUnchanged ? view.isComplete : 0;
  views.updateView(view.id, { rootInode: view.rootInode, filter: JSON.stringify(filter), isComplete });
}
