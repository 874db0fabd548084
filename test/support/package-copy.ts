import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_DIRECTORY, type TestEnvironment } from './environment.ts';

/**
 * Makes `env` run a copy of the built package, and returns its directory. A test may change the copy, except for
 * `node_modules`: that is a link to the project's, which a recursive `readdir` follows.
 */
export function installPackageCopy(env: TestEnvironment, name = 'package'): string {
  const directory = env.createDirectory(name);
  for (const path of ['bin', 'build', 'package.json'])
    cpSync(join(PROJECT_DIRECTORY, path), join(directory, path), { recursive: true });
  symlinkSync(join(PROJECT_DIRECTORY, 'node_modules'), join(directory, 'node_modules'));
  env.checkoutDirectory = directory;
  return directory;
}

/** Throws if `pattern` does not match, so that a change in the bundler's output cannot disable a test. */
export function replaceInFile(file: string, pattern: RegExp, replacement: string): void {
  const text = readFileSync(file, 'utf8');
  if (!pattern.test(text)) throw new Error(`${file} does not match ${pattern}`);
  writeFileSync(file, text.replace(pattern, replacement));
}
