import type { FastifyInstance, RouteShorthandOptions } from 'fastify';
import type * as z from 'zod';
import type { Catalog } from '../catalog/catalog.js';
import type { VisibleEntryRow } from '../catalog/queries/browsing.js';
import {
  type BrowseQuery,
  browseQuerySchema,
  type ChangesQuery,
  changesQuerySchema,
  type LookupQuery,
  lookupQuerySchema,
  MAX_PAGE_SIZE,
  type PageQuery,
  pageQuerySchema,
  searchQuerySchema,
  type TargetQuery,
  targetQuerySchema,
  workQuerySchema,
  worksQuerySchema,
} from '../contracts/http-request-schemas.js';
import type {
  ChangeLogPage,
  ChangeSummary,
  EntrySummary,
  FileDetail,
  FileSummary,
  Link,
  LookupResponse,
  Page,
} from '../contracts/http-responses.js';
import { parseCid } from '../hashing/cid.js';
import { DEFAULT_VIEW_ID, isFileEntry } from '../model/entry.js';
import { iterateDuplicateGroups } from '../reports/duplicates.js';
import { MidfsError } from '../util/errors.js';
import type { Vfs } from '../vfs/vfs.js';
import type { HttpContext } from './context.js';
import { requireFound } from './error-response.js';
import { signUrl } from './links.js';
import { resolveNodeByCid, resolveNodeByPath } from './resolve-node.js';
import {
  buildEntrySummary,
  buildFileDetail,
  buildFileSummary,
  buildWorkDetail,
  buildWorkSummary,
  joinEntryPath,
} from './summaries.js';
import { buildFileUrl, buildPlaylistUrl } from './urls.js';
import { VIEW_ROUTE } from './view-access.js';

export function resolveTargetNode(vfs: Vfs, { path, id }: TargetQuery) {
  if (id !== undefined && path === undefined) return resolveNodeByCid(vfs, id);
  if (path !== undefined && id === undefined) return resolveNodeByPath(vfs, path.split('/'));
  throw new MidfsError('bad-request', 'exactly one of the parameters path and id is required');
}

/** Requests one row more than `limit` from `fetchRows`, to detect whether there is a next page. */
function fetchPage<Row>({ from, limit }: PageQuery, fetchRows: (offset: number, limit: number) => Row[]) {
  const rows = fetchRows(from, limit + 1);
  return { items: rows.slice(0, limit), next: rows.length > limit ? String(from + limit) : null };
}

function browseDirectory({ catalog, vfs }: HttpContext, query: BrowseQuery): Page<EntrySummary> {
  const { path, from, limit } = query;
  const directory = resolveNodeByPath(vfs, path.split('/'));
  if (directory.size !== null)
    throw new MidfsError('bad-request', `path "${path}" is a file, not a directory; use /api/item`);
  const rows = catalog.browsing.listChildren(directory.inode, from, limit + 1);
  const directoryPath = catalog.entries.getPath(directory.inode);
  return {
    items: rows
      .slice(0, limit)
      .map((row) => buildEntrySummary(catalog, row, joinEntryPath(directoryPath, row.name))),
    next: (rows.length > limit && rows[limit - 1]?.nameKey) || null,
  };
}

function describeTarget({ catalog, vfs, view }: HttpContext, target: TargetQuery): EntrySummary | FileDetail {
  const { inode } = resolveTargetNode(vfs, target);
  const row = requireFound(catalog.browsing.findByInode(inode));
  const entry = requireFound(catalog.entries.findByInode(inode));
  if (!isFileEntry(entry)) return buildEntrySummary(catalog, row, catalog.entries.getPath(inode));
  const detail = buildFileDetail(catalog, row, entry);
  // These fields name files and directories in the sources.
  return view ? { ...detail, info: { ...detail.info, why: '', copies: [], corrections: [] } } : detail;
}

/** Returns the link to a file, or to the playlist of a directory. */
function createLink(context: HttpContext, target: TargetQuery): Link {
  const { catalog, vfs, view } = context;
  const row = requireFound(catalog.browsing.findByInode(resolveTargetNode(vfs, target).inode));
  // A link is not limited to a view, so that of an ancestor would cover the whole library.
  if (view && row.inode !== view.rootInode && catalog.entries.findByInode(row.inode)?.viewId !== view.id)
    throw new MidfsError('forbidden', `this token can create links only within the view ${view.name}`);
  const path = catalog.entries.getPath(row.inode);
  return { url: signUrl(context, row.size === null ? buildPlaylistUrl(path) : buildFileUrl(row, path)) };
}

/** Unlike a lookup by id, this also finds files whose midhash collides with another content's. */
function findFilesByMidhash(catalog: Catalog, { midhash, fingerprint }: LookupQuery): LookupResponse {
  const cid = parseCid(midhash);
  if (cid?.algorithm !== 'midhash') throw new MidfsError('bad-request', 'midhash: expected a midhash CID');
  const items = catalog.contents
    .listByMidhash(cid.digest.toHex())
    .filter((content) => fingerprint === undefined || content.fingerprint === fingerprint)
    .flatMap((content) => catalog.entries.listByContent(content.id))
    .flatMap((entry) => catalog.browsing.findByInode(entry.inode) ?? [])
    .slice(0, MAX_PAGE_SIZE)
    .map((file) => buildFileSummary(catalog, file));
  return { items };
}

function listChanges({ catalog, view }: HttpContext, query: ChangesQuery): ChangeLogPage {
  const latest = catalog.changes.getLatestNumber();
  const { since = latest, limit } = query;
  // A `since` above `latest` was issued by a catalog that has been replaced.
  if (since < catalog.changes.getEarliestNumber() - 1 || since > latest)
    throw new MidfsError(
      'gone',
      `since=${since} is outside the retained change log; list the tree again, then use since=${latest}`,
    );
  const changes = catalog.changes.listAfter(since, limit, view?.id ?? DEFAULT_VIEW_ID).map(
    ({ number, kind, inode, parentInode, name, isDirectory }): ChangeSummary => ({
      number,
      kind,
      inode,
      path: joinEntryPath(catalog.entries.getPath(parentInode), name),
      folder: isDirectory === 1,
    }),
  );
  // The other numbers up to `latest` belong to other views.
  const next = changes[limit - 1]?.number ?? latest;
  return { changes, next, more: next < latest };
}

const summarizeFiles = (catalog: Catalog, { items, next }: Page<VisibleEntryRow>): Page<FileSummary> => ({
  items: items.map((file) => buildFileSummary(catalog, file)),
  next,
});

const requireWork = ({ search }: Catalog, id: number) =>
  requireFound(search.findWork(id), `work with id ${id}`);

/** Registers the read-only routes of the JSON API. */
export function registerApiRoutes(app: FastifyInstance, { callCommand }: HttpContext): void {
  const createRegistrar =
    (options: RouteShorthandOptions) =>
    <Query>(
      url: string,
      schema: z.ZodType<Query>,
      handleQuery: (context: HttpContext, query: Query) => object,
    ) =>
      app.get(`/api/${url}`, options, ({ query, params, httpContext }) => {
        const parsedQuery = schema.parse({ ...(query as object), ...(params as object) });
        return httpContext.catalog.withSnapshot(() => handleQuery(httpContext, parsedQuery));
      });
  const [addViewRoute, addLibraryRoute] = [createRegistrar(VIEW_ROUTE), createRegistrar({})];

  addViewRoute('browse', browseQuerySchema, browseDirectory);
  addViewRoute('item', targetQuerySchema, describeTarget);
  addViewRoute('link', targetQuerySchema, createLink);
  addViewRoute('search', searchQuerySchema, ({ catalog }, query) =>
    summarizeFiles(
      catalog,
      fetchPage(query, (offset, limit) => catalog.search.listFiles(query.q, offset, limit)),
    ),
  );
  addViewRoute('works', worksQuerySchema, ({ catalog }, { kind, order, q: text, ...page }) => {
    const { items, next } = fetchPage(page, (offset, limit) =>
      catalog.search.listWorks({ kind, order, text, offset, limit }),
    );
    return { items: items.map((work) => buildWorkSummary(catalog, work)), next };
  });
  addViewRoute('works/:id', workQuerySchema, ({ catalog }, { id }) =>
    buildWorkDetail(catalog, requireWork(catalog, id)),
  );
  addViewRoute('works/:id/files', workQuerySchema, ({ catalog }, { id, ...page }) =>
    summarizeFiles(
      catalog,
      fetchPage(page, (offset, limit) =>
        catalog.browsing.listWorkFiles(requireWork(catalog, id).id, offset, limit),
      ),
    ),
  );
  addViewRoute('lookup', lookupQuerySchema, ({ catalog }, query) => findFilesByMidhash(catalog, query));
  addViewRoute('changes', changesQuerySchema, listChanges);
  addLibraryRoute('duplicates', pageQuerySchema, ({ catalog }, page) =>
    fetchPage(page, (offset, limit) => iterateDuplicateGroups(catalog, offset).take(limit).toArray()),
  );
  addLibraryRoute('corrections', pageQuerySchema, ({ catalog }, page) =>
    fetchPage(page, (offset, limit) => catalog.corrections.listCorrections().slice(offset, offset + limit)),
  );
  app.get('/api/status', () => callCommand('status', {}));
}
