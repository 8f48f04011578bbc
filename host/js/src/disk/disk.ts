// Files on disk, through node:fs.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { dirname } from "node:path";
import { fail, type Access, type Entry, type Facts, type Filesystem, type IgnoreFiles, type OpenFile, type Status } from "../filesystem.js";
import { system } from "./errors.js";
import { Fence, hasProc, O_PATH } from "./fence.js";
import { caller, isRunning, Writers } from "./processes.js";
import { imitate, shareFolder, withOpen } from "./staging.js";

const { O_CREAT, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;

const LARGE_BYTES = 500_000;

/** Serves every read, since jco copies the bytes into the guest at once. */
const scratch = new Uint8Array(256 * 1024);

function typeOf(item: fs.BigIntStats | fs.Dirent<string | Buffer>): Status["type"] {
  if (item.isFile()) return "regular-file";
  if (item.isDirectory()) return "directory";
  if (item.isSymbolicLink()) return "symbolic-link";
  if (item.isFIFO()) return "fifo";
  if (item.isSocket()) return "socket";
  if (item.isBlockDevice()) return "block-device";
  return item.isCharacterDevice() ? "character-device" : "unknown";
}

function statusOf(stats: fs.BigIntStats): Status {
  const { nlink: links, size, mtimeNs: modifiedNs, ctimeNs: changedNs, dev: device, ino: inode } = stats;
  return { type: typeOf(stats), links, size, modifiedNs, changedNs, device, inode };
}

/** The same as the drawknife command gives, since the two share a history. */
function factsOf(stats: fs.BigIntStats, target?: string): Facts {
  const born = stats.isDirectory() && process.platform === "linux" ? stats.birthtimeNs : 0n;
  const u64 = (number: bigint) => BigInt.asUintN(64, number);
  const identity = u64(stats.ino ^ (born << 32n) ^ (born >> 32n));
  return { mode: Number(stats.mode), size: stats.size, identity, modified: u64(stats.mtimeNs), changed: u64(stats.ctimeNs), target };
}

const decode = (name: Buffer) => (isUtf8(name) ? name.toString() : undefined);

const openFile = (fd: number, writers: Writers): OpenFile => ({
  status: () => system(() => statusOf(fs.fstatSync(fd, { bigint: true }))),
  read: (length, offset) =>
    system(() => scratch.subarray(0, fs.readSync(fd, scratch, 0, Math.min(length, scratch.length), offset))),
  write: (bytes, offset) => system(() => fs.writeSync(fd, bytes, 0, bytes.length, offset)),
  resize: (size) => system(() => fs.ftruncateSync(fd, size)),
  sync: () =>
    system(() => {
      fs.fdatasyncSync(fd);
      writers.wrote(fs.fstatSync(fd, { bigint: true }));
    }),
  close() {
    try {
      fs.closeSync(fd);
    } catch {
      // WASI's drop cannot fail, and a save has synced before it.
    }
  },
});

export class Disk implements Filesystem {
  readonly caller = caller;

  /** `roots` are real paths. */
  constructor(
    readonly roots: readonly string[],
    private readonly fence = new Fence(roots),
    readonly ignoreFiles?: IgnoreFiles,
    private readonly writers = new Writers(roots),
  ) {}

  open(path: string, { read, write, create, exclusive, truncate }: Access): OpenFile {
    // Non-blocking, in case a FIFO has taken the file's place since the guest looked.
    let flags = O_NOFOLLOW | O_NONBLOCK | (write ? (read ? O_RDWR : O_WRONLY) : O_RDONLY);
    if (create) flags |= exclusive ? O_CREAT | O_EXCL : O_CREAT;
    if (truncate) flags |= O_TRUNC;
    return openFile(system(() => fs.openSync(this.fence.entry(path), flags, 0o666)), this.writers);
  }

  status(path: string): Status {
    const stats = system(() => fs.lstatSync(this.fence.entry(path), { bigint: true, throwIfNoEntry: false }));
    return stats ? statusOf(stats) : fail("no-entry");
  }

  inspect(path: string): Facts | undefined {
    const stats = system(() => fs.lstatSync(this.fence.entry(path), { bigint: true, throwIfNoEntry: false }));
    return stats && factsOf(stats, stats.isSymbolicLink() ? this.#target(path) : undefined);
  }

  list(path: string): Entry[] {
    const folder = system(() => this.fence.folder(path));
    const entries = system(() => fs.readdirSync(folder, { withFileTypes: true }));
    if (!entries.some(({ name }) => name.includes("\uFFFD"))) return entries.map((entry) => ({ type: typeOf(entry), name: entry.name }));
    // Only the bytes tell whether such a name is UTF-8, and a buffer for each name is slow.
    const exact = system(() => fs.readdirSync(folder, { withFileTypes: true, encoding: "buffer" }));
    return exact.map((entry) => ({ type: typeOf(entry), name: decode(entry.name) }));
  }

  readLink(path: string): string {
    return this.#target(path) ?? fail("illegal-byte-sequence");
  }

  #target(path: string): string | undefined {
    return decode(system(() => fs.readlinkSync(this.fence.entry(path), "buffer")));
  }

  makeFolder(path: string, mode?: number): void {
    // A folder of this name that is still held has been removed.
    this.fence.release();
    system(() => fs.mkdirSync(this.fence.entry(path), mode));
  }

  removeFolder(path: string): void {
    system(() => fs.rmdirSync(this.fence.entry(path)));
    this.fence.release();
  }

  syncFolder(path: string): void {
    system(() => withOpen(this.fence.entry(path), fs.fsyncSync));
  }

  unlink(path: string): void {
    system(() => fs.unlinkSync(this.fence.entry(path)));
  }

  rename(from: string, to: string, into: Disk): void {
    system(() => {
      const target = into.fence.entry(to);
      // Freeing a large file takes a while. Held open, it is freed by the close, on another thread.
      const isLarge = hasProc && (fs.lstatSync(target, { throwIfNoEntry: false })?.size ?? 0) > LARGE_BYTES;
      const replaced = isLarge ? fs.openSync(target, O_PATH | O_NOFOLLOW) : undefined;
      try {
        fs.renameSync(this.fence.entry(from), target);
      } finally {
        if (replaced !== undefined) fs.close(replaced, () => {});
      }
    });
  }

  link(from: string, to: string, into: Disk): void {
    // Only Linux links a symbolic link itself; the others would follow it.
    if (process.platform !== "linux" && this.status(from).type === "symbolic-link") fail("unsupported");
    system(() => fs.linkSync(this.fence.entry(from), into.fence.entry(to)));
  }

  makePrivateFolder(path: string): void {
    this.makeFolder(path, 0o700);
    try {
      shareFolder(this.fence.entry(path), this.fence.folder(dirname(path)));
    } catch {
      // Another process may have removed it already, which the guest finds out.
    }
  }

  createPrivate(path: string): OpenFile {
    return openFile(system(() => fs.openSync(this.fence.entry(path), "wx", 0o600)), this.writers);
  }

  makeLink(path: string, target: string): void {
    system(() => fs.symlinkSync(target, this.fence.entry(path)));
  }

  setMode(path: string, mode: number): void {
    system(() => withOpen(this.fence.entry(path), (fd) => fs.fchmodSync(fd, mode & 0o7777)));
  }

  checkWritable(path: string): void {
    system(() => fs.accessSync(this.fence.entry(path), fs.constants.W_OK));
  }

  hasWriter(path: string): boolean {
    try {
      return this.writers.has(fs.lstatSync(this.fence.entry(path), { bigint: true }));
    } catch {
      return false;
    }
  }

  isRunning(other: string): boolean | undefined {
    return isRunning(other);
  }

  imitate(path: string, like: string, likeIn: Disk): boolean {
    return system(() => imitate(this.fence.entry(path), likeIn.fence.entry(like)));
  }

  now(): number {
    return Date.now();
  }

  sleep(ms: number): void {
    this.release();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  }

  release(): void {
    this.fence.release();
    this.writers.forget();
  }
}
