import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { CidParams } from '../contracts/http-request-schemas.js';
import { isSameVersion } from '../model/file-stat.js';
import { getNodeId } from '../model/node-id.js';
import type { OpenFile } from '../storage/open-file.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { VfsNode } from '../vfs/vfs.js';
import {
  buildEtags,
  formatHttpDate,
  isNotModified,
  parseRequestedRange,
  type Validators,
} from './conditional-requests.js';
import { formatContentDisposition } from './content-disposition.js';
import type { HttpContext } from './context.js';
import { getMediaType } from './media-type.js';
import { resolveNodeByCid } from './resolve-node.js';
import { streamFile } from './stream-file.js';
import { VIEW_ROUTE } from './view-access.js';

/** Uses the open copy's current stat, which may be newer than the catalog's. */
function getValidators({ catalog }: HttpContext, node: VfsNode, { reader }: OpenFile): Validators {
  const sha256 = catalog.withSnapshot(() => {
    const copy = catalog.copies.findById(reader.copy.id);
    if (!copy && reader.blobFd !== undefined) return reader.copy.sha256;
    const isVerified = copy && copy.verifiedAt !== null && isSameVersion(copy, reader.stat);
    return isVerified ? catalog.contents.getById(copy.contentId).sha256 : null;
  });
  return {
    etags: buildEtags(node.inode, reader.stat, sha256),
    lastModified: formatHttpDate(Math.max(node.mtime, reader.stat.mtime)),
  };
}

/** Responds to a `GET` or `HEAD` request for a file. */
export async function sendFile(
  context: HttpContext,
  node: VfsNode,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const file = await context.opener.open(
    getNodeId(node),
    undefined,
    request.headers['midfs-local-only'] === '1',
  );
  try {
    const validators = getValidators(context, node, file);
    const validatorHeaders = { etag: validators.etags[0], 'last-modified': validators.lastModified };
    if (isNotModified(request.headers, validators))
      return void reply.code(304).headers(validatorHeaders).send();
    const range =
      request.method === 'GET' ? parseRequestedRange(request.headers, file.size, validators) : undefined;
    const { start, end } = range ?? { start: 0, end: file.size - 1 };
    const writeHead = () =>
      reply.hijack().raw.writeHead(range ? 206 : 200, {
        ...(reply.getHeaders() as OutgoingHttpHeaders),
        ...validatorHeaders,
        ...(range && { 'content-range': `bytes ${start}-${end}/${file.size}` }),
        'content-disposition': formatContentDisposition('inline', node.name),
        'accept-ranges': 'bytes',
        'content-type': getMediaType(node.name),
        'content-length': end - start + 1,
      });
    if (request.method === 'HEAD') writeHead().end();
    else await streamFile(file, { start, end }, writeHead);
  } catch (error) {
    if (!reply.raw.headersSent) throw error;
    // The status has already been sent. A truncated body tells the client that the transfer failed.
    logMessage(`aborted the HTTP response for inode ${node.inode}: ${getErrorMessage(error)}`);
    reply.raw.destroy();
  } finally {
    file.close();
  }
}

/** `:name` is ignored. Media players display it, and detect the format from its extension. */
export function registerContentRoutes(app: FastifyInstance): void {
  app.route<{ Params: CidParams }>({
    ...VIEW_ROUTE,
    method: ['GET', 'HEAD'],
    url: '/content/:cid/:name?',
    handler: (request, reply) =>
      sendFile(
        request.httpContext,
        resolveNodeByCid(request.httpContext.vfs, request.params.cid),
        request,
        reply,
      ),
  });
}
