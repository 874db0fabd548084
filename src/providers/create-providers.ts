import { setMaxListeners } from 'node:events';
import type { MetadataSettings } from '../model/lookup.js';
import type { Provider } from './provider.js';
import { TmdbProvider } from './tmdb.js';
import { TvmazeProvider } from './tvmaze.js';

const PROVIDER_CLASSES = { tmdb: TmdbProvider, tvmaze: TvmazeProvider };

/** Returns the configured providers in order of preference. `signal` cancels their requests. */
export function createProviders(settings: MetadataSettings, signal: AbortSignal): Provider[] {
  // Each request that waits for a rate limit adds a listener.
  setMaxListeners(0, signal);
  return settings.providers.map((name) => new PROVIDER_CLASSES[name](settings, signal));
}
