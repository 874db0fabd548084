import { createRequire } from 'node:module';
import type { Digester } from './digesters.js';

type Binding = typeof import('@napi-rs/blake-hash');
let binding: Binding | undefined;

export function createBlake3Digester(): Digester {
  // Loaded on first use, because a native addon costs startup time and memory in every thread.
  binding ??= createRequire(import.meta.url)('@napi-rs/blake-hash') as Binding;
  const hasher = new binding.Blake3Hasher();
  return {
    update: (chunk) => hasher.update(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)),
    digest: () => hasher.digestBuffer(),
  };
}
