import type { FastifyInstance } from 'fastify';

const CROSS_ORIGIN_ROUTES = ['/stremio/*', '/content/*', '/subtitles/*', '/thumbnails/*'];

/**
 * Answers the preflight requests of Stremio's web player. They need no token, because the response is the same
 * for every URL. Credentials are never allowed, so only a token in the URL authorizes the actual request.
 */
export function registerPreflightRoutes(app: FastifyInstance): void {
  for (const url of CROSS_ORIGIN_ROUTES)
    app.options(url, { config: { requiredAccess: 'nothing' } }, ({ headers }, reply) => {
      const requestedHeaders = headers['access-control-request-headers'];
      if (requestedHeaders) reply.header('access-control-allow-headers', requestedHeaders);
      return reply
        .code(204)
        .headers({
          'access-control-allow-origin': '*',
          'access-control-allow-methods': 'GET, HEAD',
          'access-control-allow-private-network': 'true',
        })
        .send();
    });
}
