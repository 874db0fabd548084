import type { FastifyInstance, FastifyRequest } from 'fastify';
import { type StremioParams, stremioExtraSchema } from '../../contracts/http-request-schemas.js';
import type { StremioType } from '../../contracts/stremio.js';
import { MidfsError } from '../../util/errors.js';
import type { HttpContext } from '../context.js';
import { createAbsoluteUrlBuilder } from '../urls.js';
import { VIEW_ROUTE } from '../view-access.js';
import { StremioAddon } from './addon.js';
import { CATALOGS, MANIFEST } from './manifest.js';

type StremioRequest = FastifyRequest<{ Params: StremioParams }>;

/**
 * The `extra` segment is a query string. It is read from the raw URL, since the router's decoding would turn
 * a `%26` in the search text into a separator.
 */
function parseExtraParams({ params, url }: StremioRequest) {
  const text = params.extra === undefined ? '' : /([^/]*)\.json$/.exec(url.split('?')[0] ?? '')?.[1];
  return stremioExtraSchema.parse(Object.fromEntries(new URLSearchParams(text)));
}

function handleResourceRequest(context: HttpContext, request: StremioRequest): object {
  const { resource, type, id } = request.params;
  if (!MANIFEST.types.includes(type))
    throw new MidfsError('not-found', `type must be movie or series, got "${type}"`);
  const toAbsoluteUrl = createAbsoluteUrlBuilder(context, request);
  const addon = new StremioAddon(context.catalog, type as StremioType, toAbsoluteUrl);
  if (resource === 'meta') return addon.getMeta(id);
  if (resource === 'stream') return addon.getStreams(id);
  if (resource === 'subtitles') return addon.getSubtitles(id);
  const kind = CATALOGS.find((catalog) => catalog.type === type && catalog.id === id)?.kind;
  if (resource !== 'catalog' || !kind)
    throw new MidfsError('not-found', `the add-on has no resource ${resource}/${type}/${id}`);
  const { search, skip } = parseExtraParams(request);
  return addon.getCatalog(kind, search, skip);
}

/** The token is a path segment, since Stremio discards every other part of an add-on's URL. */
export function registerStremioRoutes(app: FastifyInstance): void {
  app.get('/stremio/:token/manifest.json', VIEW_ROUTE, () => MANIFEST);
  for (const suffix of [':id.json', ':id/:extra.json'])
    app.get<{ Params: StremioParams }>(`/stremio/:token/:resource/:type/${suffix}`, VIEW_ROUTE, (request) =>
      request.httpContext.catalog.withSnapshot(() => handleResourceRequest(request.httpContext, request)),
    );
}
