import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { createSecureContext } from 'node:tls';
import cookies from '@fastify/cookie';
import fastify, { type FastifyInstance } from 'fastify';
import type { HttpSettings } from '../model/settings.js';
import { getErrorMessage, getSystemErrorCode, MidfsError, UserError } from '../util/errors.js';
import { registerApiRoutes } from './api.js';
import { registerAuthentication } from './authentication.js';
import { registerContentRoutes } from './content.js';
import type { HttpContext } from './context.js';
import { registerCorrectionRoutes } from './corrections.js';
import { registerPreflightRoutes } from './cors.js';
import { registerDavRoutes } from './dav/routes.js';
import { sendError } from './error-response.js';
import { registerMetricsRoutes } from './metrics.js';
import { registerPlaylistRoutes } from './playlist.js';
import { registerResponseLimits } from './response-budget.js';
import { registerStremioRoutes } from './stremio/routes.js';
import { registerSubtitleRoutes } from './subtitles.js';
import { registerThumbnailRoutes } from './thumbnails/routes.js';
import { registerWebAppRoutes } from './web-app.js';

/** The first three add request hooks. Metrics come first, so that rejected requests are counted too. */
const ROUTE_REGISTRARS = [
  registerMetricsRoutes,
  registerResponseLimits,
  registerAuthentication,
  registerPreflightRoutes,
  registerContentRoutes,
  registerDavRoutes,
  registerApiRoutes,
  registerCorrectionRoutes,
  registerPlaylistRoutes,
  registerStremioRoutes,
  registerSubtitleRoutes,
  registerThumbnailRoutes,
  registerWebAppRoutes,
];

const MAX_BODY_BYTES = 64 * 1024;
/** Limits only the receipt of a request. A response has no timeout, since playback may be paused. */
const REQUEST_TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 1000;
/** Fits a 255-byte file name with every byte percent-encoded. */
const MAX_PARAMETER_LENGTH = 1024;
/** Detects dead connections, so that their open files are closed. */
const TCP_KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelay: 60_000 };

const SECURITY_HEADERS = {
  'cache-control': 'private, no-cache',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; " +
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

const LISTEN_REMEDIES: Record<string, string> = {
  EADDRINUSE: 'the port is already in use; stop the program that uses it, or choose another port',
  EACCES: 'the port is privileged; choose one above 1023',
  EADDRNOTAVAIL:
    'no local interface has that address; use 127.0.0.1 for local access, or 0.0.0.0 for all interfaces',
};

function readTlsCredentials(files: NonNullable<HttpSettings['tls']>) {
  try {
    const tls = { cert: readFileSync(files.cert), key: readFileSync(files.key) };
    createSecureContext(tls);
    if (tls.cert.length === 0 || tls.key.length === 0) throw new Error('empty file');
    return tls;
  } catch (error) {
    throw new UserError(
      `cannot use ${files.cert} and ${files.key} for TLS (${getSystemErrorCode(error) ?? getErrorMessage(error)}); ` +
        'set http-cert and http-key to a readable PEM certificate and its unencrypted private key',
    );
  }
}

export function createApp(context: HttpContext): FastifyInstance {
  const { tls } = context.http;
  const app = fastify({
    ...(tls ? { https: { ...TCP_KEEP_ALIVE, ...readTlsCredentials(tls) } } : { http: TCP_KEEP_ALIVE }),
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: MAX_PARAMETER_LENGTH },
    frameworkErrors: sendError,
  });
  // If `headersTimeout` exceeded `requestTimeout`, Node would use it for the whole request.
  app.server.headersTimeout = REQUEST_TIMEOUT_MS;
  app.server.maxConnections = MAX_CONNECTIONS;
  // CSRF protection: a cross-site form can post text/plain, but only same-origin scripts can post JSON.
  app.removeContentTypeParser('text/plain');
  app.register(cookies, { hook: false });
  app.addHook('onRequest', async (_, reply) => void reply.headers(SECURITY_HEADERS));
  app.setErrorHandler(sendError);
  app.setNotFoundHandler(() => {
    throw new MidfsError('not-found', 'no route matches this method and URL');
  });
  for (const registerRoutes of ROUTE_REGISTRARS) registerRoutes(app, context);
  return app;
}

/** Starts listening, and returns the server's base URL. */
export async function startListening(app: FastifyInstance, http: HttpSettings): Promise<string> {
  const host = http.host.includes(':') ? `[${http.host}]` : http.host;
  await app.ready();
  await app.listen({ host: http.host, port: http.port }).catch((error) => {
    const remedy =
      LISTEN_REMEDIES[getSystemErrorCode(error) ?? ''] ?? `${getErrorMessage(error)}; check the address`;
    throw new UserError(`cannot listen on ${host}:${http.port}: ${remedy}`);
  });
  const { port } = app.server.address() as AddressInfo;
  return `${http.tls ? 'https' : 'http'}://${host}:${port}`;
}
