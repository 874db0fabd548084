// The HTTP thread. It has its own read-only connection to the catalog, and calls the indexer only for the
// status and for corrections.
import { setTimeout } from 'node:timers/promises';
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { FastifyInstance } from 'fastify';
import { createCatalog } from '../catalog/catalog.js';
import { openReadOnlyDatabase } from '../catalog/open.js';
import { getCatalogPath } from '../config/state-directory.js';
import type { CommandMethods } from '../ipc/control-socket.js';
import { RpcChannel } from '../ipc/rpc-channel.js';
import { createThreadTransport } from '../ipc/transports.js';
import { FileOpener } from '../vfs/file-opener.js';
import { Vfs } from '../vfs/vfs.js';
import { createApp, startListening } from './app.js';
import { Authenticator } from './authentication.js';
import type { CallIndexerCommand } from './context.js';
import type { HttpThreadEvents, HttpThreadMethods } from './protocol.js';
import { ResponseBudget } from './response-budget.js';

const REPORT_INTERVAL_MS = 1000;
const STOP_POLL_INTERVAL_MS = 20;

const callCommand: CallIndexerCommand = (command, input) =>
  indexer.call('executeCommand', [{ command, input }]) as never;

/** The indexer throttles hashing on the disks of these sources. */
function reportActiveSources(opener: FileOpener): void {
  let lastReported = '';
  setInterval(() => {
    const sourceIds = opener.getActiveSourceIds();
    if (sourceIds.join() !== lastReported) indexer.notify('activeSourcesChanged', sourceIds);
    lastReported = sourceIds.join();
  }, REPORT_INTERVAL_MS);
}

let server: { app: FastifyInstance; opener: FileOpener } | undefined;

const methods: HttpThreadMethods = {
  async start({ stateDirectory, http, token }) {
    const catalogPath = getCatalogPath(stateDirectory);
    const database = openReadOnlyDatabase(catalogPath);
    if (!database) throw new Error(`the catalog ${catalogPath} has been removed or replaced`);
    const catalog = createCatalog(database);
    const opener = new FileOpener(
      catalog,
      (copyId, needsHash) => indexer.notify('copyStale', copyId, needsHash),
      stateDirectory,
    );
    const authenticator = new Authenticator(token, () => catalog.views.listConfiguredViews());
    const vfs = new Vfs(catalog);
    const responseBudget = new ResponseBudget();
    const app = createApp({
      stateDirectory,
      http,
      catalog,
      vfs,
      opener,
      authenticator,
      responseBudget,
      callCommand,
    });
    server = { app, opener };
    reportActiveSources(opener);
    return startListening(app, http);
  },

  async stop() {
    await server?.app.close();
    // Descriptors outlive this thread, so the read workers need time to close those of aborted responses.
    do await setTimeout(STOP_POLL_INTERVAL_MS);
    while (server?.opener.getActiveSourceIds().length);
  },
};

const transport = createThreadTransport(parentPort as MessagePort);
const indexer = new RpcChannel<CommandMethods, HttpThreadEvents>(transport, { methods });
