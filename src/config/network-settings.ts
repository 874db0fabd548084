import { hostname } from 'node:os';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { Config } from '../contracts/config-schema.js';
import type { ClusterSettings, HttpSettings } from '../model/settings.js';
import { UsageError } from '../util/errors.js';

const LISTEN_ADDRESS_PATTERN = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i;

export const HOST_NAME_PATTERN = /^[a-z\d][a-z\d._-]{0,62}$/;

export function resolveHttpSettings(flags: CliFlags, config: Config): HttpSettings | undefined {
  const address = flags.http ?? config.http;
  if (address === undefined) return undefined;
  const [, ipv6Address, nameOrIpv4Address, port] = LISTEN_ADDRESS_PATTERN.exec(address.trim()) ?? [];
  const host = ipv6Address ?? nameOrIpv4Address;
  if (!host || Number(port) > 65_535)
    throw new UsageError(`http needs HOST:PORT, not "${address}"`, {
      remedy: 'use 127.0.0.1:8080 for local clients only, or 0.0.0.0:8080 for all interfaces',
    });
  const { 'http-cert': cert, 'http-key': key, 'public-url': publicUrl } = config;
  if (!cert !== !key)
    throw new UsageError('TLS requires both http-cert and http-key', {
      remedy: 'set both in the config file',
    });
  return { host, port: Number(port), tls: cert && key ? { cert, key } : undefined, publicUrl };
}

export function resolveClusterSettings(flags: CliFlags, config: Config): ClusterSettings | undefined {
  const endpoints = (flags.etcd ?? config.etcd)?.flatMap((list) => list.split(',')).map((url) => url.trim());
  if (!endpoints) return undefined;
  // The error omits the URL, which may contain a password.
  if (!endpoints.every((url) => /^https?:\/\/[^/@\s]+\/?$/i.test(url) && URL.canParse(url)))
    throw new UsageError('etcd endpoints must be URLs such as http://127.0.0.1:2379', {
      remedy: 'set credentials with etcd-user and etcd-password in the config file',
    });
  const hostName = (flags.hostName ?? config['host-name'] ?? hostname()).trim().toLowerCase();
  if (!HOST_NAME_PATTERN.test(hostName))
    throw new UsageError(`invalid host-name "${hostName}"`, {
      remedy: 'pass --host-name with at most 63 letters, digits, dots and hyphens',
    });
  return {
    endpoints,
    hostName,
    prefix: config['etcd-prefix'] ?? '',
    publishesPrivateFiles: config['etcd-publish-private'],
    user: config['etcd-user'],
    password: config['etcd-password'],
    tls: { ca: config['etcd-ca'], cert: config['etcd-cert'], key: config['etcd-key'] },
  };
}
