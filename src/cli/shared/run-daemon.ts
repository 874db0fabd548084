import { startDetachedDaemon } from '../../daemon/detach.js';
import type { Configuration, Invocation } from '../../daemon/invocation.js';
import { createLaunch } from '../../daemon/launch.js';
import { runSupervisor } from '../../daemon/start.js';
import { logMessage } from '../../util/log.js';

/** Runs the daemon in this process or, with `--daemon`, starts it in another and returns once it is ready. */
export async function runDaemon(invocation: Invocation, configuration: Configuration): Promise<void> {
  if (!invocation.flags.daemon) return runSupervisor(createLaunch(invocation), configuration);
  for (const message of await startDetachedDaemon(invocation, configuration.settings.stateDirectory))
    logMessage(message);
}
