import { hash } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import { getPublicId } from '../../catalog/content-ids.js';
import type { CidParams } from '../../contracts/http-request-schemas.js';
import { getFileType } from '../../parser/file-type.js';
import { getSystemErrorCode, MidfsError } from '../../util/errors.js';
import { sendFile } from '../content.js';
import type { HttpContext } from '../context.js';
import { requireFound } from '../error-response.js';
import { resolveNodeByCid } from '../resolve-node.js';
import { VIEW_ROUTE } from '../view-access.js';
import { ThumbnailGenerator } from './generator.js';

/** Serves a small JPEG of a video frame, an image or an embedded cover. */
export function registerThumbnailRoutes(app: FastifyInstance, context: HttpContext): void {
  const generator = new ThumbnailGenerator(context);
  app.get<{ Params: CidParams }>('/thumbnails/:cid', VIEW_ROUTE, async (request, reply) => {
    const node = resolveNodeByCid(request.httpContext.vfs, request.params.cid);
    const type = getFileType(node.name);
    if (type !== 'video' && type !== 'audio' && type !== 'artwork')
      throw new MidfsError('not-found', 'only video, audio and image files have thumbnails');
    const file = requireFound(context.catalog.browsing.findByInode(node.inode));
    const key = `${hash('sha256', `${getPublicId(file)} ${file.fingerprint}`)}.jpg`;
    try {
      const jpeg = await generator.get(node.inode, key, () => !reply.raw.destroyed);
      if (jpeg.length > 0)
        return reply.type('image/jpeg').header('cache-control', 'private, max-age=86400').send(jpeg);
    } catch (error) {
      if (getSystemErrorCode(error) !== 'ENOENT') throw error;
      if (type !== 'artwork')
        throw new MidfsError('not-found', 'thumbnails require ffmpeg, which is not installed');
    }
    // Fall back to the original image, which the browser may be able to decode.
    if (type === 'artwork') return sendFile(context, node, request, reply);
    throw new MidfsError('not-found', 'no thumbnail could be extracted from this file');
  });
}
