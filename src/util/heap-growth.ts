import { setFlagsFromString } from 'node:v8';

/** By default V8 lets the heap grow to three times its live size, which does not make scans faster. */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=40');
}
