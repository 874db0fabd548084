import { hash } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import { contentType } from 'mime-types';
import { readPackageFile } from '../ipc/package-snapshot.js';

const ASSET_DIRECTORY = new URL('../web/', import.meta.url);
const ASSETS = { '/': 'index.html', '/app.js': 'app.js', '/app.css': 'app.css', '/icon.svg': 'icon.svg' };

/** The web application's assets are public: they include the sign-in form and no library data. */
export function registerWebAppRoutes(app: FastifyInstance): void {
  for (const [url, name] of Object.entries(ASSETS))
    app.get(url, { config: { requiredAccess: 'nothing' } }, async ({ headers }, reply) => {
      const bytes = readPackageFile(new URL(name, ASSET_DIRECTORY));
      const etag = `"${hash('sha256', bytes, 'base64url')}"`;
      reply.headers({ etag, 'content-type': contentType(name) || undefined });
      return headers['if-none-match'] === etag ? reply.code(304).send() : reply.send(bytes);
    });
}
