import { parseJsonLines } from '../../support/processes.ts';
import type { Installation } from './installation.ts';

/** The exit status and output of a sequence of commands, for a golden file. */
export class Transcript {
  readonly results: { command: string; exitStatus: number; stdout?: unknown[] }[] = [];
  readonly #installation: Installation;

  constructor(installation: Installation) {
    this.#installation = installation;
  }

  /** For output that is meant for people, and so is not recorded. */
  async recordExitStatus(...args: string[]): Promise<void> {
    await this.#record(args, () => undefined);
  }

  async recordText(...args: string[]): Promise<void> {
    await this.#record(args, (stdout) => stdout.split('\n'));
  }

  /** Returns the recorded array of objects, which the caller may sort or mask in place. */
  recordJson(...args: string[]) {
    return this.#record([...args, '--json'], parseJsonLines);
  }

  async #record<Output extends unknown[] | undefined>(args: string[], parse: (stdout: string) => Output) {
    const { status, stdout } = await this.#installation.tryCli(...args);
    const output = parse(stdout);
    this.results.push({ command: args.join(' '), exitStatus: status, stdout: output });
    return output;
  }
}
