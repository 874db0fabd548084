import type { Catalog } from '../catalog/catalog.js';
import type { PathChange } from '../contracts/command-output.js';
import type { UnsetCorrectionsResponse } from '../contracts/http-responses.js';
import type { Status } from '../contracts/status.js';
import type { SetCorrectionsInput, UnsetCorrectionsInput } from '../model/commands.js';
import type { View } from '../model/entry.js';
import type { HttpSettings } from '../model/settings.js';
import type { FileOpener } from '../vfs/file-opener.js';
import type { Vfs } from '../vfs/vfs.js';
import type { Authenticator } from './authentication.js';
import type { ResponseBudget } from './response-budget.js';

/** The indexer commands that the routes call. */
interface HttpCommands {
  status: { input: object; result: Status };
  set: { input: SetCorrectionsInput; result: PathChange[] };
  unset: { input: UnsetCorrectionsInput; result: UnsetCorrectionsResponse };
}

/** Calls a command in the indexer. Invalid `input` rejects with code `unprocessable`. */
export type CallIndexerCommand = <Name extends keyof HttpCommands>(
  command: Name,
  input: HttpCommands[Name]['input'],
) => Promise<HttpCommands[Name]['result']>;

/** The dependencies of the route handlers. */
export interface HttpContext {
  stateDirectory: string;
  http: HttpSettings;
  /** Read-only. */
  catalog: Catalog;
  vfs: Vfs;
  /** Set if the request has a view's token. `catalog` and `vfs` then find only what that view lists. */
  view?: View;
  opener: FileOpener;
  authenticator: Authenticator;
  responseBudget: ResponseBudget;
  callCommand: CallIndexerCommand;
}
