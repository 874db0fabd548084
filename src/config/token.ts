import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorCode, UserError } from '../util/errors.js';
import { createStateDirectoryError } from './state-directory.js';

/** Printable ASCII, which needs no escaping in an `Authorization` header. */
const TOKEN_PATTERN = /^[!-~]{1,256}$/;

const getTokenPath = (stateDirectory: string) => join(stateDirectory, 'token');

/** Returns the environment variable or file that contains the token, for display. */
export const getTokenLocation = (stateDirectory: string) =>
  process.env.MIDFS_TOKEN ? '$MIDFS_TOKEN' : getTokenPath(stateDirectory);

/**
 * Returns `MIDFS_TOKEN` or the token file's content, creating the file if necessary. The caller must hold the
 * state directory's lock.
 */
export function loadFullAccessToken(stateDirectory: string): string {
  const token = (process.env.MIDFS_TOKEN || readOrCreateTokenFile(stateDirectory)).trim();
  if (TOKEN_PATTERN.test(token)) return token;
  throw new UserError(
    `the token in ${getTokenLocation(stateDirectory)} must be 1 to 256 ASCII characters with no spaces`,
    { remedy: 'correct it, or remove it to generate a new token' },
  );
}

/** Like `loadFullAccessToken`, but needs no lock, because it creates no file. */
export function readFullAccessToken(stateDirectory: string): string {
  if (process.env.MIDFS_TOKEN || existsSync(getTokenPath(stateDirectory)))
    return loadFullAccessToken(stateDirectory);
  throw new UserError(`there is no token in ${stateDirectory}`, {
    remedy: 'start the daemon with --http, or set MIDFS_TOKEN as it is set for the daemon',
  });
}

/** Derives the token that can read only the view `viewName`. */
export const deriveViewToken = (fullAccessToken: string, viewName: string) =>
  deriveToken(fullAccessToken, `view ${viewName}`);

/** Derives the read-only token, used in links and by other hosts. It does not reveal `fullAccessToken`. */
export const deriveReadToken = (fullAccessToken: string) => deriveToken(fullAccessToken, 'read');

/** Derives a URL-safe 192-bit token that is specific to `purpose`. */
export const deriveToken = (fullAccessToken: string, purpose: string) =>
  createHmac('sha256', fullAccessToken).update(`midfs ${purpose}`).digest('base64url').slice(0, 32);

function readOrCreateTokenFile(stateDirectory: string): string {
  const tokenPath = getTokenPath(stateDirectory);
  try {
    return readFileSync(tokenPath, 'utf8');
  } catch (error) {
    if (getSystemErrorCode(error) !== 'ENOENT') throw createStateDirectoryError(stateDirectory, error);
  }
  const token = randomBytes(24).toString('hex');
  try {
    // The rename is atomic, so a crash cannot leave a partial token.
    writeFileSync(`${tokenPath}.new`, `${token}\n`, { mode: 0o600, flush: true });
    renameSync(`${tokenPath}.new`, tokenPath);
  } catch (error) {
    throw createStateDirectoryError(stateDirectory, error);
  }
  return token;
}
