// What a place to keep files must provide. A failure is thrown as a bare WASI error code, as jco expects.
import type { Facts } from "./generated/interfaces/drawknife-tools-store.js";
import type { DescriptorType, ErrorCode } from "./generated/interfaces/wasi-filesystem-types.js";

export type { Facts };

export function fail(code: ErrorCode): never {
  throw code;
}

export interface Status {
  type: DescriptorType;
  links: bigint;
  size: bigint;
  modifiedNs: bigint;
  /** When its bytes or its mode last changed. */
  changedNs?: bigint;
  device: bigint;
  inode: bigint;
}

export interface Entry {
  type: DescriptorType;
  /** Absent when the name is not UTF-8. */
  name?: string;
}

export interface Access {
  read?: boolean;
  write?: boolean;
  create?: boolean;
  exclusive?: boolean;
  truncate?: boolean;
}

export interface OpenFile {
  status(): Status;
  /** Empty at the end of the file. The bytes are good only until the next call. */
  read(length: number, offset: number): Uint8Array;
  /** `bytes` is a view of the guest's memory, and must not be kept. */
  write(bytes: Uint8Array, offset: number): number;
  resize(size: number): void;
  sync(): void;
  close(): void;
}

/** wit/ignore-files.wit. */
export interface IgnoreFiles {
  read(path: string, most: number): Uint8Array;
  global(gitFolder: string, most: number): Uint8Array;
}

/** Where history is kept: wit/store.wit. */
export interface Store {
  readonly fs: Filesystem;
  readonly capacity: number;
  /** Gives the folder's path in `fs`. */
  open(name: string): string;
}

/** Paths are absolute, under a root, and free of `.` and `..`. A link at the end of one is never followed. */
export interface Filesystem {
  /** The folders that the component is given. */
  readonly roots: readonly string[];
  /** Absent if nothing lies outside the roots. */
  readonly ignoreFiles?: IgnoreFiles;
  open(path: string, access: Access): OpenFile;
  status(path: string): Status;
  list(path: string): Entry[];
  readLink(path: string): string;
  makeFolder(path: string): void;
  removeFolder(path: string): void;
  unlink(path: string): void;
  /** In these two, `to` lies in `into`, which is of the same class. */
  rename(from: string, to: string, into: this): void;
  link(from: string, to: string, into: this): void;
  /** `inspect` in wit/store.wit. */
  inspect(path: string): Facts | undefined;
  syncFolder(path: string): void;
  /** These are wit/staging.wit. */
  makePrivateFolder(path: string): void;
  createPrivate(path: string): OpenFile;
  makeLink(path: string, target: string): void;
  setMode(path: string, mode: number): void;
  imitate(path: string, like: string, likeIn: this): boolean;
  checkWritable(path: string): void;
  hasWriter(path: string): boolean;
  readonly caller: string;
  isRunning(caller: string): boolean | undefined;
  /** The clock that file times come from, in milliseconds since 1970. */
  now(): number;
  /** Wait for another process. */
  sleep(ms: number): void;
  /** A call has ended: let go of anything held for it. */
  release(): void;
}
