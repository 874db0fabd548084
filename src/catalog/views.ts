import {
  DEFAULT_VIEW_ID,
  ROOT_INODE,
  VIEWS_DIRECTORY_NAME,
  VIEWS_DIRECTORY_VIEW_ID,
  type View,
  type ViewTotals,
} from '../model/entry.js';
import type { LayoutChoice } from '../model/layout-choice.js';
import type { ViewSetting } from '../model/settings.js';
import type { Sql } from './sql.js';

const SELECT_VIEWS = 'SELECT id, name, rootInode, filter, isComplete FROM views';

/** Layouts are returned as the JSON of a `LayoutChoice`, which callers use as a cache key. */
export class ViewRepository {
  constructor(private readonly sql: Sql) {}

  /** Returns the views that have entries: the default one, then those that are configured or being removed. */
  listViews(): View[] {
    return this.sql.listRows(
      `${SELECT_VIEWS} WHERE id = ${DEFAULT_VIEW_ID} OR filter IS NOT NULL OR NOT isComplete ORDER BY id`,
    );
  }

  /** Returns all views but the default one, including those that are no longer configured. */
  listNamedViews(): View[] {
    return this.sql.listRows(`${SELECT_VIEWS} WHERE id != ${DEFAULT_VIEW_ID} ORDER BY id`);
  }

  /** Returns the views that `Views/` lists. */
  listConfiguredViews(): View[] {
    return this.sql.listRows(`${SELECT_VIEWS} WHERE filter IS NOT NULL ORDER BY id`);
  }

  /** Returns the view of an entry, or all the named views for `Views/`. */
  listViewIdsAt(inode: number): number[] {
    return this.sql.listValues(
      `SELECT id FROM views CROSS JOIN entries AS root ON root.inode = rootInode AND root.visible
       WHERE @inode IN (rootInode, root.parentInode) OR id = (SELECT viewId FROM entries WHERE inode = @inode)`,
      { inode },
    );
  }

  /** Returns the inode of `Views/`, which a walk of the library skips so that it finds each file once. */
  findDirectoryInode(): number | undefined {
    const query = `SELECT inode FROM entries WHERE parentInode = ? AND name = ? AND viewId = ? AND visible`;
    return this.sql.findValue(query, ROOT_INODE, VIEWS_DIRECTORY_NAME, VIEWS_DIRECTORY_VIEW_ID);
  }

  /** Returns true if any view lists a file that is not world-readable. */
  hasPrivateFiles(): boolean {
    return this.sql.hasRow(
      'SELECT 1 FROM entries INDEXED BY privateFiles WHERE visible AND size IS NOT NULL AND mode & 4 = 0',
    );
  }

  /** Totals are stored so that `statfs` does not have to count entries. */
  getTotals(viewId = DEFAULT_VIEW_ID): ViewTotals {
    const query = 'SELECT fileCount AS files, byteCount AS bytes FROM views WHERE id = ?';
    return this.sql.getRequiredRow(query, viewId);
  }

  /** Returns the layout for works that are new to the view. */
  getLayout(viewId: number): string {
    return this.sql.getRequiredRow<{ layout: string }>('SELECT layout FROM views WHERE id = ?', viewId)
      .layout;
  }

  /** Returns the layout that a work was first placed with, which its later files also use. */
  findWorkLayout(viewId: number, workId: number | null): string | undefined {
    return this.sql.findValue('SELECT layout FROM viewWorks WHERE workId = ? AND viewId = ?', workId, viewId);
  }

  /** Returns the view's own layout and those of its works, each once. */
  listLayoutsInUse(viewId: number): string[] {
    const query = 'SELECT layout FROM views WHERE id = ? UNION SELECT layout FROM viewWorks WHERE viewId = ?';
    return this.sql.listValues(query, viewId, viewId);
  }

  insertView({ name, layout, filter }: ViewSetting, rootInode: number): void {
    const json = { layout: JSON.stringify(layout), filter: JSON.stringify(filter) };
    this.sql.insertRow('views', { name, rootInode, ...json, isComplete: 0 });
  }

  updateView(viewId: number, fields: Partial<View>): void {
    this.sql.updateRow('views', viewId, fields);
  }

  /** Deletes the views that are no longer configured, and their entries. */
  deleteRemovedViews(): void {
    const removed = `FROM views WHERE id != ${DEFAULT_VIEW_ID} AND filter IS NULL AND isComplete`;
    if (!this.sql.hasRow(`SELECT 1 ${removed}`)) return;
    for (const table of ['entries', 'viewWorks'])
      this.sql.runStatement(`DELETE FROM ${table} WHERE viewId IN (SELECT id ${removed})`);
    this.sql.runStatement(`DELETE ${removed}`);
  }

  deleteViewLayouts(viewId: number): void {
    this.sql.runStatement('DELETE FROM viewWorks WHERE viewId = ?', viewId);
  }

  setLayout(viewId: number, layout: LayoutChoice): void {
    this.sql.updateRow('views', viewId, { layout: JSON.stringify(layout) });
  }

  addToTotals(viewId: number, { files, bytes }: ViewTotals): void {
    const statement = 'UPDATE views SET fileCount = fileCount + ?, byteCount = byteCount + ? WHERE id = ?';
    this.sql.runStatement(statement, files, bytes, viewId);
  }

  insertWorkLayout(viewId: number, workId: number, layout: string): void {
    this.sql.runStatement('INSERT INTO viewWorks VALUES (?, ?, ?)', workId, viewId, layout);
  }

  deleteWorkLayouts(workId: number): void {
    this.sql.runStatement('DELETE FROM viewWorks WHERE workId = ?', workId);
  }
}
