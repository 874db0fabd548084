import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { waitUntil } from './timing.ts';

const COMMAND_TIMEOUT_MS = 50_000;
const STOP_TIMEOUT_MS = 10_000;

export interface CommandOptions {
  cwd?: string;
  /** The complete environment. The default is that of this process. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  timeoutMs?: number;
}

export interface CommandResult {
  /** Null if the process was killed, as it is on timeout. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs `command` to completion. Rejects only if the program cannot be started. */
export function tryCommand([program = '', ...args]: string[], options: CommandOptions = {}) {
  const { cwd, env, input, timeoutMs = COMMAND_TIMEOUT_MS } = options;
  return new Promise<CommandResult>((resolve, reject) => {
    const child = execFile(
      program,
      args,
      { cwd, env, timeout: timeoutMs, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 },
      (error, stdout, stderr) =>
        child.pid === undefined ? reject(error) : resolve({ status: child.exitCode, stdout, stderr }),
    );
    // A program may exit without reading its input, which raises EPIPE.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Returns the standard output of `command`. Throws unless its exit status is 0. */
export async function runCommand(command: string[], options?: CommandOptions): Promise<string> {
  const { status, stdout, stderr } = await tryCommand(command, options);
  if (status !== 0) throw new Error(`${command.join(' ')} exited with status ${status}:\n${stdout}${stderr}`);
  return stdout;
}

export const parseJsonLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Returns the files below `directory` that process `pid` has open. */
export function listOpenFiles(pid: number, directory: string): string[] {
  const resolveDescriptor = (fd: string) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      // The descriptor was closed after it was listed.
      return '';
    }
  };
  return readdirSync(`/proc/${pid}/fd`)
    .map(resolveDescriptor)
    .filter((path) => path.startsWith(`${directory}/`));
}

/** A process that runs until it is stopped. */
export class BackgroundProcess {
  /** Standard output and standard error so far, interleaved. */
  output = '';
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves to the exit status, or to null if a signal ended the process. */
  readonly exited: Promise<number | null>;

  constructor([program = '', ...args]: string[], options: Pick<CommandOptions, 'cwd' | 'env'> = {}) {
    this.process = spawn(program, args, options);
    for (const stream of [this.process.stdout, this.process.stderr])
      stream.setEncoding('utf8').on('data', (text) => {
        this.output += text;
      });
    this.exited = once(this.process, 'exit').then(([status]) => status);
  }

  get isRunning(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** Waits until `output` contains or matches `expected`. Throws early if no more output can arrive. */
  async waitForOutput(expected: string | RegExp, timeoutMs?: number): Promise<this> {
    const describe = () => `the output "${expected}"; received:\n${this.output}`;
    const isMatched = () => {
      if (typeof expected === 'string' ? this.output.includes(expected) : expected.test(this.output))
        return true;
      if (this.isRunning || !this.process.stdout.closed || !this.process.stderr.closed) return false;
      throw new Error(`the process exited without ${describe()}`);
    };
    await waitUntil(isMatched, { timeoutMs, describe });
    return this;
  }

  /** Sends `signal`, then SIGKILL after `STOP_TIMEOUT_MS`, and returns the exit status. */
  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.process.kill(signal);
    const killTimer = setTimeout(() => this.process.kill('SIGKILL'), STOP_TIMEOUT_MS);
    return this.exited.finally(() => clearTimeout(killTimer));
  }
}
