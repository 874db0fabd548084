import { createViewCatalog } from '../catalog/view-catalog.js';
import type { View } from '../model/entry.js';
import { Vfs } from '../vfs/vfs.js';
import type { HttpContext } from './context.js';

/** The options of a route that accepts a view's token. Its handler must use `request.httpContext`. */
export const VIEW_ROUTE = { config: { acceptsViewToken: true } };

/** Returns a context in which nothing outside `view` can be found. */
export function createViewContext(context: HttpContext, view: View): HttpContext {
  const catalog = createViewCatalog(context.catalog, view);
  return { ...context, view, catalog, vfs: new Vfs(catalog) };
}
