import { createRequire } from 'node:module';
import { UserError } from '../util/errors.js';

// Type declarations for the parts of fuse-native in use. The package has none.

/** The first argument is 0, or a negative errno. */
export type NativeCallback<Result> = (status: number, result?: Result) => void;

export interface NativeStat {
  ino: number;
  mode: number;
  uid: number;
  gid: number;
  size: number;
  blocks: number;
  atime: Date;
  mtime: Date;
  ctime: Date;
}

export interface NativeOperations {
  getattr(path: string, done: NativeCallback<NativeStat>): void;
  readdir(path: string, done: (status: number, names?: string[], stats?: NativeStat[]) => void): void;
  statfs(path: string, done: NativeCallback<Record<string, number>>): void;
  /** These only enable the operations. The binding's own handlers return wrong sizes and are overridden. */
  getxattr: true;
  listxattr: true;
  open(path: string, flags: number, done: NativeCallback<number>): void;
  /** On success, the status is the number of bytes read. */
  read(
    path: string,
    handle: number,
    buffer: Buffer,
    size: number,
    position: number,
    done: NativeCallback<never>,
  ): void;
  release(path: string, handle: number, done: NativeCallback<never>): void;
}

type ReplyCallback = (status: number, memory: ArrayBufferLike) => void;

export interface Binding {
  mount(done: (error?: Error | null) => void): void;
  _fuseOptions(): string;
  _op_getxattr(signal: ReplyCallback, path: string, name: string, buffer: Buffer): void;
  _op_listxattr(signal: ReplyCallback, path: string, buffer: Buffer): void;
}

type BindingClass = new (
  mountPoint: string,
  operations: NativeOperations,
  options: { timeout: false },
) => Binding;

export function loadFuseNative(): BindingClass {
  try {
    return createRequire(import.meta.url)('fuse-native');
  } catch (cause) {
    throw new UserError('the optional package fuse-native is missing or not built', {
      remedy: 'run "npm install fuse-native", or omit --driver',
      cause,
    });
  }
}
