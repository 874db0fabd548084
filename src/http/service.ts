import { setTimeout } from 'node:timers/promises';
import { getTokenLocation, loadFullAccessToken } from '../config/token.js';
import type { CommandMethods, CommandRequest } from '../ipc/control-socket.js';
import { startWorker } from '../ipc/package-snapshot.js';
import { type CallContext, RpcChannel } from '../ipc/rpc-channel.js';
import { createThreadTransport } from '../ipc/transports.js';
import type { Service } from '../model/service-host.js';
import type { Settings } from '../model/settings.js';
import { MidfsError, UserError } from '../util/errors.js';
import type { HttpThreadEvents, HttpThreadMethods } from './protocol.js';

/** What the HTTP service needs from the indexer. */
export interface HttpServiceHost extends HttpThreadEvents {
  executeCommand(request: CommandRequest, context: CallContext): Promise<unknown>;
  /** Called with the server's URL and the token's location on start, and with both undefined on close. */
  setAddress(address: { url: string | undefined; tokenAt: string | undefined }): void;
}

const WORKER_URL = new URL('./server-worker.js', import.meta.url);
/** A worker that is blocked on an unresponsive disk must not delay shutdown. */
const STOP_TIMEOUT_MS = 1000;
/** No request's allocations are retained, so a larger young generation would hold only garbage. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 16 };

function translateCommandError(error: unknown): never {
  // A `cause` means that a file in the state directory failed, which no other request would fix.
  const isRequestInvalid = error instanceof UserError && error.cause === undefined;
  throw isRequestInvalid ? new MidfsError('unprocessable', error.message) : error;
}

/** Serves HTTP from a separate thread, since the indexer's main thread is busy throughout a scan. */
export async function startHttpService(
  { stateDirectory, http }: Settings,
  host: HttpServiceHost,
): Promise<Service> {
  if (!http) throw new Error('the HTTP service needs settings.http');
  const token = loadFullAccessToken(stateDirectory);
  // With no `error` listener, a crash of the thread also ends the indexer, and both restart.
  const thread = startWorker(WORKER_URL, { resourceLimits: RESOURCE_LIMITS });
  const methods: CommandMethods = {
    executeCommand(request) {
      return host.executeCommand(request, this).catch(translateCommandError);
    },
  };
  const channel = new RpcChannel<HttpThreadMethods>(createThreadTransport(thread), { methods, events: host });
  try {
    const url = await channel.call('start', [{ stateDirectory, http, token }]);
    host.setAddress({ url, tokenAt: getTokenLocation(stateDirectory) });
  } catch (error) {
    void thread.terminate();
    throw error;
  }

  return {
    async close() {
      await Promise.race([channel.call('stop', []), setTimeout(STOP_TIMEOUT_MS)]);
      channel.close();
      void thread.terminate();
      host.activeSourcesChanged([]);
      host.setAddress({ url: undefined, tokenAt: undefined });
    },
  };
}
