import { hash, timingSafeEqual } from 'node:crypto';
import { Signer } from '@fastify/cookie';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { deriveReadToken, deriveToken, deriveViewToken } from '../config/token.js';
import { signInBodySchema, type TokenParams } from '../contracts/http-request-schemas.js';
import type { AccessLevel, Session } from '../contracts/http-responses.js';
import type { View } from '../model/entry.js';
import { MidfsError } from '../util/errors.js';
import type { HttpContext } from './context.js';
import { iterateRequestResources } from './links.js';
import { createViewContext, VIEW_ROUTE } from './view-access.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Defaults to `read`, so that a new route requires authentication unless it opts out. */
    requiredAccess?: AccessLevel | 'nothing';
    /** Defaults to false, so that a new route cannot reveal what is outside a view. */
    acceptsViewToken?: boolean;
  }
  interface FastifyRequest {
    /** The context that the request's credentials give access to. */
    httpContext: HttpContext;
  }
}

const SESSION_LIFETIME_SECONDS = 30 * 24 * 3600;
const MUTATING_METHODS = new Set(['POST', 'DELETE']);

/** A view stands for read access to only that view. */
type Grant = AccessLevel | View;

const hashToken = (token: string) => hash('sha256', token, 'buffer');

/** Maps tokens and session cookies to access levels, and signs links. */
export class Authenticator {
  readonly readToken: string;
  /** Cookies are shared by all ports of a host, so the name is unique to each library. */
  readonly cookieName: string;
  private readonly tokenDigests: [AccessLevel, Buffer][];
  private readonly signer: Signer;
  private readonly linkKey: string;

  constructor(
    private readonly fullToken: string,
    private readonly listViews: () => View[],
  ) {
    this.readToken = deriveReadToken(fullToken);
    this.cookieName = `midfs-${deriveToken(fullToken, 'cookie name').slice(0, 6)}`;
    this.signer = new Signer(deriveToken(fullToken, 'session'));
    this.linkKey = deriveToken(fullToken, 'link');
    this.tokenDigests = [
      ['full', hashToken(fullToken)],
      ['read', hashToken(this.readToken)],
    ];
  }

  getViewToken({ name }: View): string {
    return deriveViewToken(this.fullToken, name);
  }

  getTokenAccess(token: string): Grant | undefined {
    const digest = hashToken(token);
    return (
      this.tokenDigests.find(([, expectedDigest]) => timingSafeEqual(expectedDigest, digest))?.[0] ??
      this.listViews().find((view) => timingSafeEqual(hashToken(this.getViewToken(view)), digest))
    );
  }

  signResource(resource: string): string {
    return deriveToken(this.linkKey, resource);
  }

  isValidSignature(signature: string, resource: string): boolean {
    return timingSafeEqual(hashToken(signature), hashToken(this.signResource(resource)));
  }

  createSessionCookie(access: Grant): string {
    const subject = typeof access === 'string' ? access : access.id;
    return this.signer.sign(`${subject}-${Date.now() + SESSION_LIFETIME_SECONDS * 1000}`);
  }

  getCookieAccess(cookie: string): Grant | undefined {
    const [access, expiresAt] = this.signer.unsign(cookie).value?.split('-') ?? [];
    if (!(Number(expiresAt) > Date.now())) return undefined;
    return access === 'full' || access === 'read'
      ? access
      : this.listViews().find(({ id }) => id === Number(access));
  }
}

function parseAuthorizationToken(authorization: string): string {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  const credentials = Buffer.from(value, 'base64').toString();
  return credentials.slice(credentials.indexOf(':') + 1);
}

/** A token in the URL authorizes only reads. A link's signature authorizes only its own resource. */
function getUrlAccess(context: HttpContext, request: FastifyRequest): Grant | undefined {
  const { authenticator } = context;
  const token = (request.params as TokenParams).token ?? (request.query as TokenParams).token;
  if (typeof token !== 'string') return undefined;
  const access = authenticator.getTokenAccess(token);
  if (access) return access === 'full' ? 'read' : access;
  const isSigned = iterateRequestResources(context, request).some((resource) =>
    authenticator.isValidSignature(token, resource),
  );
  return isSigned ? 'read' : undefined;
}

/** Returns the access level of the Authorization header or session cookie. URL tokens are not considered. */
function getCredentialAccess(authenticator: Authenticator, request: FastifyRequest): Grant | undefined {
  const { authorization, cookie = '' } = request.headers;
  return (
    (authorization ? authenticator.getTokenAccess(parseAuthorizationToken(authorization)) : undefined) ??
    authenticator.getCookieAccess(request.server.parseCookie(cookie)[authenticator.cookieName] ?? '')
  );
}

/** Detects CSRF: a browser attaches cookies and saved passwords whichever site made the request. */
function isCrossSite({ headers }: FastifyRequest, publicUrl?: string): boolean {
  const { origin, host, 'sec-fetch-site': fetchSite } = headers;
  if (fetchSite !== undefined) return fetchSite !== 'same-origin';
  if (origin === undefined) return false;
  if (!URL.canParse(origin)) return true;
  return new URL(origin).host !== host && origin !== (publicUrl && new URL(publicUrl).origin);
}

function createUnauthorizedError({ routeOptions }: FastifyRequest): MidfsError {
  // Media players send a password only after a Basic challenge, but that would open a browser's login dialog
  // over the web application.
  const isWebAppRoute = /^\/(api|thumbnails|subtitles)\//.test(routeOptions.url ?? '');
  return new MidfsError('unauthorized', 'a valid token is required; "midfs status" prints its location', {
    headers: { 'www-authenticate': `${isWebAppRoute ? 'Bearer' : 'Basic'} realm="midfs"` },
  });
}

/** The only authorization decision for every route. Throws unless `request` may proceed. */
function authorizeRequest(context: HttpContext, request: FastifyRequest, reply: FastifyReply): void {
  const { requiredAccess = 'read', acceptsViewToken } = request.routeOptions.config;
  request.httpContext = context;
  if (MUTATING_METHODS.has(request.method) && isCrossSite(request, context.http.publicUrl))
    throw new MidfsError('forbidden', `cross-site ${request.method} requests are not allowed`);
  if (requiredAccess === 'nothing') return;
  const urlAccess = getUrlAccess(context, request);
  // Stremio requests are cross-origin. CORS exposes nothing more, since the URL itself grants access.
  if (urlAccess) reply.header('access-control-allow-origin', '*');
  // A response that any origin may read must hold no more than the URL grants.
  const credentialAccess = getCredentialAccess(context.authenticator, request);
  const access =
    requiredAccess === 'full' ? (credentialAccess ?? urlAccess) : (urlAccess ?? credentialAccess);
  if (!access) throw createUnauthorizedError(request);
  if (typeof access !== 'string') {
    if (!acceptsViewToken && !request.is404)
      throw new MidfsError('forbidden', `this token can read only the view ${access.name}`);
    request.httpContext = createViewContext(context, access);
  }
  if (requiredAccess === 'full' && access !== 'full')
    throw new MidfsError(
      'forbidden',
      'the full token is required; send it in the Authorization header, or sign in with it',
    );
}

/** Adds the authorization hook for all routes, and the `/api/session` routes. */
export function registerAuthentication(app: FastifyInstance, context: HttpContext): void {
  const { authenticator, http } = context;
  app.decorateRequest('httpContext');
  app.addHook('onRequest', async (request, reply) => authorizeRequest(context, request, reply));

  const buildSession = (access: Grant): Session => ({
    access: typeof access === 'string' ? access : 'read',
    readToken: typeof access === 'string' ? authenticator.readToken : authenticator.getViewToken(access),
    publicUrl: http.publicUrl ?? null,
  });
  const publicRoute = { config: { requiredAccess: 'nothing' } } as const;

  app.get('/api/session', VIEW_ROUTE, (request) =>
    buildSession(
      request.httpContext.view ?? (getCredentialAccess(authenticator, request) === 'full' ? 'full' : 'read'),
    ),
  );

  app.post('/api/session', publicRoute, (request, reply) => {
    const access = authenticator.getTokenAccess(signInBodySchema.parse(request.body).token);
    if (!access) throw createUnauthorizedError(request);
    reply.setCookie(authenticator.cookieName, authenticator.createSessionCookie(access), {
      path: '/',
      httpOnly: true,
      sameSite: 'strict',
      secure: request.protocol === 'https' || request.headers.origin?.startsWith('https:'),
      maxAge: SESSION_LIFETIME_SECONDS,
    });
    return buildSession(access);
  });

  app.delete('/api/session', publicRoute, (_, reply) =>
    reply.clearCookie(authenticator.cookieName, { path: '/' }).code(204).send(),
  );
}
