import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { Channel, type ClientOptions, credentials, InterceptingCall, type Interceptor } from '@grpc/grpc-js';
import type { IOptions } from 'etcd3';
import type { ClusterSettings } from '../model/settings.js';
import { getSystemErrorCode, UserError } from '../util/errors.js';

type FaultPolicy = NonNullable<IOptions['faultHandling']>['global'] & {};
/** `execute` is the only member of a policy that the client uses. */
const NO_RETRY_POLICY = { execute: async (call: () => unknown) => call() } as FaultPolicy;

/** The gRPC default is 4 MiB. `EtcdClient.readPages` reduces the page size until the response fits. */
const MAX_RESPONSE_BYTES = 32 * 2 ** 20;

function readPemFile(file: string | undefined): Buffer | undefined {
  try {
    return file === undefined ? undefined : readFileSync(file);
  } catch (cause) {
    const code = getSystemErrorCode(cause);
    throw new UserError(`cannot read ${file} (${code}); check the etcd settings in the config`, { cause });
  }
}

/**
 * gRPC sends `host` as the TLS server name, where Node rejects an IP address. An IP address therefore gets a
 * placeholder name, and the certificate is still checked against the address.
 */
function buildTlsOptions(host: string, { ca, key, cert }: ClusterSettings['tls']): ClientOptions {
  // Without `ca`, the system's root certificates are used.
  const tlsCredentials = credentials.createSsl(readPemFile(ca), readPemFile(key), readPemFile(cert), {
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  });
  return {
    ...(isIP(host) > 0 && { 'grpc.ssl_target_name_override': 'etcd' }),
    // etcd3 creates its own credentials, so only a custom channel can use ours.
    channelFactoryOverride: (address, _, options) => new Channel(address, tlsCredentials, options),
  };
}

/** Adds the authentication token to each call. etcd3's own login uses a channel without our options. */
function createTokenInterceptor(getToken: () => string | undefined): Interceptor {
  return (options, nextCall) =>
    new InterceptingCall(nextCall(options), {
      start(metadata, listener, next) {
        const token = getToken();
        if (token !== undefined && !options.method_definition.path.endsWith('/Authenticate'))
          metadata.set('token', token);
        next(metadata, listener);
      },
    });
}

export function buildClientOptions(
  endpoint: string,
  { tls }: ClusterSettings,
  getToken: () => string | undefined,
): IOptions {
  const { protocol, hostname, port } = new URL(endpoint);
  const isSecure = protocol === 'https:';
  return {
    hosts: `${hostname}:${port || (isSecure ? 443 : 80)}`,
    // etcd3 retries permanent errors, and its circuit breaker then fails the next call too.
    faultHandling: { global: NO_RETRY_POLICY, host: () => NO_RETRY_POLICY },
    grpcOptions: {
      'grpc.max_receive_message_length': MAX_RESPONSE_BYTES,
      // With the global pool, a new client would inherit the previous client's back-off.
      'grpc.use_local_subchannel_pool': 1,
      // By default, `http_proxy` and `https_proxy` apply even to an endpoint on loopback.
      'grpc.enable_http_proxy': 0,
      interceptors: [createTokenInterceptor(getToken)],
      ...(isSecure && buildTlsOptions(hostname.replace(/^\[|]$/g, ''), tls)),
    },
  };
}
