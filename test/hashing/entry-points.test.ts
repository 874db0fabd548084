import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createTemporaryFile, VECTORS } from './fixtures.ts';

const helloWorldVector = VECTORS.find(({ input }) => input === 'text:hello world');

/** Runs `script` in the package root, where `midfs` resolves through the package's exports. */
const runModule = (script: string, ...args: string[]) =>
  execFileSync(process.execPath, ['--input-type=module', '-e', script, ...args], {
    cwd: new URL('../..', import.meta.url),
    encoding: 'utf8',
  }).trim();

test('a program that imports midfs hashes a file, then exits', () => {
  const script = `
    import { hashFile } from 'midfs';
    await hashFile(process.argv[1], ['md5']);
    console.log((await hashFile(process.argv[1], ['midhash'])).midhash);`;
  expect(runModule(script, createTemporaryFile('hello world'))).toBe(helloWorldVector?.midhash);
});

test('midfs/browser needs no Node module, no Buffer and no WebCrypto', () => {
  const browserResolveHook = `
    export async function resolve(specifier, context, next) {
      const resolved = await next(specifier, { ...context, conditions: ['browser', 'import'] });
      if (resolved.url.startsWith('node:')) throw new Error(context.parentURL + ' imports ' + specifier);
      return resolved;
    }`;
  const script = `
    import { register } from 'node:module';
    register('data:text/javascript,' + encodeURIComponent(process.argv[1]));
    const blob = new Blob(['hello world']);
    delete globalThis.Buffer;
    delete globalThis.crypto;
    const { midhash } = await import('midfs/browser');
    console.log(await midhash(blob));`;
  expect(runModule(script, browserResolveHook)).toBe(helloWorldVector?.midhash);
});
