import { getErrorMessage } from '../util/errors.js';
import { readTextFile } from '../util/text-file.js';
import { type Credential, ProviderError } from './provider-client.js';

const MAX_KEY_FILE_BYTES = 2 ** 20;
const API_KEY_PATTERN = /^[\da-f]{32}$/i;

async function readKeyFile(keyFile: string | undefined): Promise<string> {
  if (!keyFile)
    throw new ProviderError('TMDB needs a key', { remedy: 'set metadata.tmdb-key-file or MIDFS_TMDB_KEY' });
  return readTextFile(keyFile, MAX_KEY_FILE_BYTES).catch((error) => {
    throw new ProviderError(`cannot read metadata.tmdb-key-file: ${getErrorMessage(error)}`);
  });
}

/** TMDB accepts an API key only as a parameter, and a read access token only as a header. */
export async function readTmdbCredential(keyFile: string | undefined): Promise<Credential> {
  const { MIDFS_TMDB_KEY } = process.env;
  const settingName = MIDFS_TMDB_KEY ? 'MIDFS_TMDB_KEY' : 'metadata.tmdb-key-file';
  const key = (MIDFS_TMDB_KEY || (await readKeyFile(keyFile))).trim();
  if (!/^[!-~]{1,2048}$/.test(key))
    throw new ProviderError(`${settingName} must contain the key and nothing else`);
  return API_KEY_PATTERN.test(key)
    ? { settingName, parameters: { api_key: key } }
    : { settingName, headers: { authorization: `Bearer ${key}` } };
}
