import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Catalog } from '../../catalog/catalog.js';
import type { EntryVersionRow } from '../../catalog/queries/browsing.js';
import { MidfsError } from '../../util/errors.js';
import { sendFile } from '../content.js';
import { requireFound } from '../error-response.js';
import { parsePathSegments, resolveNodeByPath } from '../resolve-node.js';
import { createResponseBody, ROWS_PER_CHUNK } from '../response-body.js';
import { buildDavUrl } from '../urls.js';
import { VIEW_ROUTE } from '../view-access.js';
import {
  createResponseFormatter,
  MULTISTATUS_END,
  MULTISTATUS_START,
  XML_DECLARATION,
} from './multistatus.js';
import { type PropfindRequest, parsePropfindBody } from './propfind.js';

const XML_CONTENT_TYPE = 'application/xml; charset=utf-8';
const ALLOW_HEADER = { allow: 'OPTIONS, GET, HEAD, PROPFIND' };
const DAV_WRITE_METHODS = ['PROPPATCH', 'MKCOL', 'COPY', 'MOVE', 'LOCK', 'UNLOCK'];
const FINITE_DEPTH_ERROR_XML = `${XML_DECLARATION}<D:error xmlns:D="DAV:"><D:propfind-finite-depth/></D:error>\n`;

function* renderMultistatus(
  catalog: Catalog,
  targetRow: EntryVersionRow,
  href: string,
  propfindRequest: PropfindRequest,
  includeChildren: boolean,
) {
  const formatResponse = createResponseFormatter(propfindRequest);
  yield MULTISTATUS_START + formatResponse(href, targetRow);
  const directoryHref = href.endsWith('/') ? href : `${href}/`;
  for (let afterInode = includeChildren ? 0 : undefined; afterInode !== undefined;) {
    const rows = catalog.browsing.listVersions(targetRow[0], afterInode, ROWS_PER_CHUNK);
    for (const row of rows) yield formatResponse(directoryHref + encodeURIComponent(row[1]), row);
    afterInode = rows[ROWS_PER_CHUNK - 1]?.[0];
  }
  yield MULTISTATUS_END;
}

function handlePropfind(request: FastifyRequest, reply: FastifyReply) {
  const { catalog, vfs } = request.httpContext;
  const depth = String(request.headers.depth ?? 'infinity').toLowerCase();
  if (!['0', '1', 'infinity'].includes(depth))
    throw new MidfsError('bad-request', `the Depth header must be 0 or 1, got "${depth}"`);
  const propfindRequest = parsePropfindBody(request.body as Buffer | undefined);
  const segments = parsePathSegments(request);
  const { inode, size } = resolveNodeByPath(vfs, segments);
  if (depth === 'infinity' && size === null)
    return reply.code(403).type(XML_CONTENT_TYPE).send(FINITE_DEPTH_ERROR_XML);
  const targetRow = requireFound(catalog.browsing.findVersion(inode));
  const body = createResponseBody(
    renderMultistatus(catalog, targetRow, buildDavUrl(segments.join('/')), propfindRequest, depth === '1'),
  );
  return reply.code(207).type(XML_CONTENT_TYPE).send(body);
}

function handleGet(request: FastifyRequest, reply: FastifyReply) {
  const context = request.httpContext;
  const node = resolveNodeByPath(context.vfs, parsePathSegments(request));
  if (node.size !== null) return sendFile(context, node, request, reply);
  // Some clients probe a directory with GET before they send PROPFIND.
  return reply.type('text/plain; charset=utf-8').send('This is a WebDAV directory. The web UI is at /.\n');
}

async function rejectWrite(): Promise<never> {
  throw new MidfsError('method-not-allowed', 'the library is read-only', { headers: ALLOW_HEADER });
}

/** Serves the tree as WebDAV class 1. That class has no locking, so clients mount it read-only. */
export function registerDavRoutes(rootApp: FastifyInstance): void {
  for (const method of ['PROPFIND', ...DAV_WRITE_METHODS]) rootApp.addHttpMethod(method, { hasBody: true });
  rootApp.register(async (app) => {
    // Clients send XML with various content types, or with none.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
    for (const url of ['/dav', '/dav/*']) {
      app.options(url, VIEW_ROUTE, (_, reply) =>
        reply.headers({ ...ALLOW_HEADER, dav: '1', 'ms-author-via': 'DAV' }).send(),
      );
      app.route({ ...VIEW_ROUTE, url, method: 'PROPFIND', handler: handlePropfind });
      app.route({ ...VIEW_ROUTE, url, method: ['GET', 'HEAD'], handler: handleGet });
      // `onRequest` rejects the request before its body, which may be large, is read.
      const method = ['PUT', 'POST', 'PATCH', 'DELETE', ...DAV_WRITE_METHODS];
      app.route({ ...VIEW_ROUTE, url, method, onRequest: rejectWrite, handler: rejectWrite });
    }
  });
}
