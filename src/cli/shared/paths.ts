import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import type { TargetArgument } from '../../reports/targets.js';
import { type BytePath, toBytePath } from '../../util/byte-path.js';
import { UsageError } from '../../util/errors.js';
import { restoreArgumentBytes } from './raw-arguments.js';

/** Makes `args` absolute, preserving their bytes. They are not accessed, so no disk spins up. */
export function toAbsolutePaths(args: string[]): BytePath[] {
  if (args.includes('')) throw new UsageError('an empty argument is not a path; check your shell variables');
  return restoreArgumentBytes(args).map((rawArgument) => {
    const path = toBytePath(rawArgument);
    const basePath = path.startsWith('/') ? '/' : toBytePath(realpathSync.native('.', 'buffer'));
    return posix.resolve(basePath, path) as BytePath;
  });
}

export function parseTargetArguments(args: string[]): TargetArgument[] {
  return toAbsolutePaths(args).map((path, index) => ({
    text: args[index] ?? '',
    // A generator, so that symbolic links are resolved only if the literal path matches nothing.
    *listCandidatePaths() {
      yield path;
      try {
        yield toBytePath(realpathSync.native(Buffer.from(path, 'latin1'), 'buffer'));
      } catch {
        // The argument may be a library path or a CID.
      }
    },
  }));
}
