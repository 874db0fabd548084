import type { FastifyInstance } from 'fastify';
import { listContentsByCid } from '../catalog/content-ids.js';
import { findFlagRule } from '../catalog/content-records.js';
import {
  correctionBodySchema,
  type TargetQuery,
  targetQuerySchema,
} from '../contracts/http-request-schemas.js';
import type { SetCorrectionsResponse } from '../contracts/http-responses.js';
import type { CorrectionTargets } from '../model/commands.js';
import { isFileEntry, ROOT_INODE } from '../model/entry.js';
import { listEntryCopyIds } from '../reports/correction-targets.js';
import { listHiddenEntries } from '../reports/hidden-files.js';
import { MidfsError } from '../util/errors.js';
import { resolveTargetNode } from './api.js';
import type { HttpContext } from './context.js';
import { requireFound } from './error-response.js';

const FULL_ACCESS_ROUTE = { config: { requiredAccess: 'full' } } as const;

/** Registers the equivalents of `midfs set` and `midfs unset`, the only routes that modify the library. */
export function registerCorrectionRoutes(app: FastifyInstance, context: HttpContext): void {
  const { catalog, vfs, callCommand } = context;
  const resolveTargets = (target: TargetQuery): CorrectionTargets =>
    catalog.withSnapshot(() => {
      const hiddenCopyIds = listHiddenCopyIds(context, target);
      if (hiddenCopyIds.length > 0) return { copyIds: hiddenCopyIds };
      const entry = requireFound(catalog.entries.findByInode(resolveTargetNode(vfs, target).inode));
      if (entry.inode === ROOT_INODE)
        throw new MidfsError('bad-request', 'path must be a file or a subdirectory, not the library root');
      return { copyIds: listEntryCopyIds(catalog, entry), hasDirectoryTarget: !isFileEntry(entry) };
    });

  app.post('/api/corrections', FULL_ACCESS_ROUTE, async ({ body }): Promise<SetCorrectionsResponse> => {
    const { set: fields, rule: isRule, dryRun, ...target } = correctionBodySchema.parse(body);
    return { moves: await callCommand('set', { ...resolveTargets(target), fields, isRule, dryRun }) };
  });

  app.delete('/api/corrections', FULL_ACCESS_ROUTE, ({ query }) =>
    callCommand('unset', resolveTargets(targetQuerySchema.parse(query))),
  );
}

/** The tree does not list a hidden file, but the request that lists it again must be able to name it. */
function listHiddenCopyIds({ catalog, vfs }: HttpContext, { path, id }: TargetQuery): number[] {
  if (path && id === undefined)
    return vfs.resolvePath(path) ? [] : listHiddenEntries(catalog, path).map(({ entry }) => entry.copyId);
  const [content, collidingContent] = id && path === undefined ? listContentsByCid(catalog, id) : [];
  if (!content || collidingContent || !findFlagRule(catalog, content.id, 'hidden')) return [];
  return catalog.items.listByContent(content.id).flatMap(({ active, copyId }) => (active ? copyId : []));
}
