import type { Config } from '../contracts/config-schema.js';
import type { MetadataSettings } from '../model/lookup.js';

/** Returns undefined unless a provider is listed. The key is not a setting, so that it is never serialized. */
export function resolveMetadataSettings({ metadata }: Config): MetadataSettings | undefined {
  if (!metadata?.providers.length) return undefined;
  return {
    providers: [...new Set(metadata.providers)],
    language: metadata.language ?? 'en-US',
    includesPrivateFiles: metadata['include-private'] ?? false,
    waitSeconds: metadata.wait ?? 5,
    requestTimeoutSeconds: metadata.timeout ?? 10,
    urls: {
      tmdb: metadata['tmdb-url'] ?? 'https://api.themoviedb.org/3',
      tvmaze: metadata['tvmaze-url'] ?? 'https://api.tvmaze.com',
    },
    tmdbKeyFile: metadata['tmdb-key-file'],
  };
}
