import type { HostState } from '../model/cluster-events.js';
import type { KeyChange } from './etcd-client.js';
import { isHostName, splitKey } from './keys.js';
import type { WarningLogger } from './warning-logger.js';

const MAX_URL_LENGTH = 1024;

/** Returns '' for a host with no HTTP server, and undefined if `value` is not a valid base URL. */
function parseHostUrl(value: Buffer): string | undefined {
  const text = value.toString().trim();
  if (text === '') return '';
  const isValid = text.length <= MAX_URL_LENGTH && /^https?:\/\/[^\s@?#]+$/i.test(text) && URL.canParse(text);
  return isValid ? new URL(text).href.replace(/\/+$/, '') : undefined;
}

/** The hosts described by the keys under `HOST_KEY_PREFIX`. */
export class HostRegistry {
  private readonly hosts = new Map<string, HostState>();

  constructor(private readonly logWarning: WarningLogger) {}

  /** A host deletes `retired` when it rejoins, so on an online host it is a manual edit, and is ignored. */
  get states(): HostState[] {
    return [...this.hosts.values()].map((host) => ({ ...host, retired: host.retired && !host.online }));
  }

  applyChange({ key, value }: KeyChange): void {
    const [name, field] = splitKey(key);
    if (field !== 'url' && field !== 'online' && field !== 'retired') return;
    if (!isHostName(name)) {
      this.logWarning(key, `invalid host name "${name}"`);
      return;
    }
    const host = this.hosts.get(name) ?? { name, online: false, retired: false };
    if (field === 'online') host.online = value !== undefined;
    else if (field === 'retired') host.retired = value !== undefined;
    else host.url = value && parseHostUrl(value);
    if (field === 'url' && value && host.url === undefined)
      this.logWarning(key, 'expected an HTTP URL with no credentials, query or fragment');
    // Drop a host with no keys. Otherwise wiping etcd would reactivate a retired host.
    if (host.online || host.retired || host.url !== undefined) this.hosts.set(name, host);
    else this.hosts.delete(name);
  }
}
