import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import type { TestEnvironment } from '../support/environment.ts';
import { findFreePorts } from '../support/ports.ts';
import type { BackgroundProcess } from '../support/processes.ts';
import { waitUntil } from '../support/timing.ts';

export interface EtcdOptions {
  memberCount?: number;
  scheme?: 'http' | 'https';
  flags?: string[];
}

interface EtcdMember {
  url: string;
  dataDirectory: string;
  /** The flags that identify the member. `etcdctl snapshot restore` needs them too. */
  identityFlags: string[];
  serverFlags: string[];
}

/** One etcd process on loopback. */
export class EtcdServer {
  readonly url: string;
  readonly dataDirectory: string;
  readonly identityFlags: string[];
  readonly #env: TestEnvironment;
  readonly #serverFlags: string[];
  #process?: BackgroundProcess;

  constructor(env: TestEnvironment, member: EtcdMember) {
    this.url = member.url;
    this.dataDirectory = member.dataDirectory;
    this.identityFlags = member.identityFlags;
    this.#env = env;
    this.#serverFlags = member.serverFlags;
  }

  /** Returns once the server accepts connections. Requests then block until it has a leader. */
  async start(): Promise<this> {
    const server = this.#env.startProcess(['etcd', ...this.identityFlags, ...this.#serverFlags]);
    this.#process = server;
    await waitUntil(
      () => {
        if (!server.isRunning) throw new Error(`etcd exited during startup:\n${server.output}`);
        return this.#isListening();
      },
      { intervalMs: 20 },
    );
    return this;
  }

  async kill(): Promise<void> {
    await this.#process?.stop('SIGKILL');
  }

  async killAndDeleteData(): Promise<void> {
    await this.kill();
    rmSync(this.dataDirectory, { recursive: true, force: true });
  }

  #isListening(): Promise<boolean> {
    const socket = connect(Number(new URL(this.url).port), '127.0.0.1');
    return once(socket, 'connect')
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  }
}

/** Returns the members of a new cluster, not yet started. Their data and processes belong to `env`. */
export async function createEtcdMembers(
  env: TestEnvironment,
  { memberCount = 1, scheme = 'http', flags = [] }: EtcdOptions = {},
) {
  const ports = await findFreePorts(memberCount * 2);
  const peerUrls = ports.slice(memberCount).map((port) => `http://127.0.0.1:${port}`);
  // A single member always wins its election, so a short election timeout is safe and starts it sooner.
  const timingFlags = memberCount === 1 ? ['--heartbeat-interval=20', '--election-timeout=100'] : [];
  return peerUrls.map((peerUrl, index) => {
    const url = `${scheme}://127.0.0.1:${ports[index]}`;
    const dataDirectory = env.resolvePath(`etcd${index}`);
    return new EtcdServer(env, {
      url,
      dataDirectory,
      identityFlags: [
        `--name=m${index}`,
        `--data-dir=${dataDirectory}`,
        `--initial-advertise-peer-urls=${peerUrl}`,
        `--initial-cluster=${peerUrls.map((memberUrl, memberIndex) => `m${memberIndex}=${memberUrl}`)}`,
      ],
      serverFlags: [
        `--listen-peer-urls=${peerUrl}`,
        `--listen-client-urls=${url}`,
        `--advertise-client-urls=${url}`,
        ...timingFlags,
        ...flags,
      ],
    });
  });
}
