// The component's imports, over any Filesystem: the part of WASI that the guest calls, and drawknife's own.
import { fail, type Entry, type Facts, type Filesystem, type OpenFile, type Status, type Store } from "./filesystem.js";
import type * as wasi from "./generated/interfaces/wasi-filesystem-types.js";

// jco calls this method when the guest drops a resource, and falls back on the same name.
const dispose: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("dispose") as never);

/** Nearly every path of a search is one. */
const PLAIN_NAME = /^[^./\0][^/\0]*$/;

const datetime = (ns: bigint) =>
  ns < 0n ? undefined : { seconds: ns / 1_000_000_000n, nanoseconds: Number(ns % 1_000_000_000n) };

const describe = ({ type, links, size, modifiedNs, changedNs = -1n }: Status): wasi.DescriptorStat => ({
  type,
  linkCount: links,
  size,
  dataModificationTimestamp: datetime(modifiedNs),
  statusChangeTimestamp: datetime(changedNs),
});

class DirectoryEntryStream {
  #next = 0;

  constructor(private readonly entries: Entry[]) {}

  readDirectoryEntry(): wasi.DirectoryEntry | undefined {
    const entry = this.entries[this.#next++];
    return entry && { type: entry.type, name: entry.name ?? fail("illegal-byte-sequence") };
  }
}

/** An open file, or a folder, which is only a path and so holds nothing open. */
class Descriptor {
  constructor(
    private readonly fs: Filesystem,
    private readonly readOnly: boolean,
    private readonly path: string,
    private file?: OpenFile,
  ) {}

  #at(path: string): string {
    if (PLAIN_NAME.test(path)) return `${this.path === "/" ? "" : this.path}/${path}`;
    if (path === "") fail("no-entry");
    if (path.includes("\0")) fail("invalid");
    const names = path.split("/").filter((name) => name !== "" && name !== ".");
    if (path.startsWith("/") || names.includes("..")) fail("not-permitted");
    return names.length === 0 ? this.path : `${this.path === "/" ? "" : this.path}/${names.join("/")}`;
  }

  /** Every change goes through here, or through a file that was opened through here. */
  #toChange(path: string): string {
    return this.readOnly ? fail("read-only") : this.#at(path);
  }

  get #file(): OpenFile {
    return this.file ?? fail("is-directory");
  }

  openAt(_: wasi.PathFlags, path: string, how: wasi.OpenFlags, { read, write }: wasi.DescriptorFlags): Descriptor {
    const { create, exclusive, truncate } = how;
    const at = write || create || truncate ? this.#toChange(path) : this.#at(path);
    if (how.directory && this.fs.status(at).type !== "directory") fail("not-directory");
    const file = how.directory ? undefined : this.fs.open(at, { read, write, create, exclusive, truncate });
    return new Descriptor(this.fs, this.readOnly, at, file);
  }

  stat(): wasi.DescriptorStat {
    return describe(this.file?.status() ?? this.fs.status(this.path));
  }

  statAt(_: wasi.PathFlags, path: string): wasi.DescriptorStat {
    return describe(this.fs.status(this.#at(path)));
  }

  metadataHashAt(_: wasi.PathFlags, path: string): wasi.MetadataHashValue {
    const { device, inode } = this.fs.status(this.#at(path));
    return { lower: inode, upper: device };
  }

  read(length: bigint, offset: bigint): [Uint8Array, boolean] {
    const bytes = this.#file.read(Number(length), Number(offset));
    return [bytes, bytes.length === 0 && length > 0n];
  }

  write(bytes: Uint8Array, offset: bigint): bigint {
    return BigInt(this.#file.write(bytes, Number(offset)));
  }

  setSize(size: bigint): void {
    this.#file.resize(Number(size));
  }

  syncData(): void {
    if (this.file) this.file.sync();
    else this.fs.syncFolder(this.path);
  }

  readDirectory(): DirectoryEntryStream {
    return new DirectoryEntryStream(this.fs.list(this.path));
  }

  readlinkAt(path: string): string {
    // Unlike standard WASI this gives an absolute target too, which the component follows only into a workspace.
    return this.fs.readLink(this.#at(path));
  }

  createDirectoryAt(path: string): void {
    this.fs.makeFolder(this.#toChange(path));
  }

  removeDirectoryAt(path: string): void {
    this.fs.removeFolder(this.#toChange(path));
  }

  unlinkFileAt(path: string): void {
    this.fs.unlink(this.#toChange(path));
  }

  renameAt(from: string, folder: Descriptor, to: string): void {
    this.fs.rename(this.#toChange(from), folder.#toChange(to), folder.fs);
  }

  linkAt(_: wasi.PathFlags, from: string, folder: Descriptor, to: string): void {
    this.fs.link(this.#toChange(from), folder.#toChange(to), folder.fs);
  }

  makePrivateFolder(name: string): void {
    this.fs.makePrivateFolder(this.#toChange(name));
  }

  createPrivate(name: string): Descriptor {
    const at = this.#toChange(name);
    return new Descriptor(this.fs, this.readOnly, at, this.fs.createPrivate(at));
  }

  makeLink(name: string, target: string): void {
    this.fs.makeLink(this.#toChange(name), target);
  }

  setMode(mode: number): void {
    this.fs.setMode(this.#toChange("."), mode);
  }

  imitate(like: Descriptor): boolean {
    return this.fs.imitate(this.#toChange("."), like.path, like.fs);
  }

  checkWritable(name: string): void {
    this.fs.checkWritable(this.#toChange(name));
  }

  hasWriter(name: string): boolean {
    return this.fs.hasWriter(this.#at(name));
  }

  inspect(name: string): Facts | undefined {
    return this.fs.inspect(this.#at(name));
  }

  [dispose](): void {
    this.file?.close();
    this.file = undefined;
  }
}

/** Node tells of a change some time after it, which is too late. So the guest looks for itself. */
class Watcher {
  watch(): never {
    throw "unable";
  }
  forget() {}
  drain = () => [];
}

class Pollable {
  constructor(readonly block: () => void) {}
}

export function imports(fs: Filesystem, { readOnly, allowRead = [] }: { readOnly: boolean; allowRead?: string[] }, store?: Store) {
  // workerd's clocks stand still during a call, so time spent asleep is counted here.
  let awake = 0;
  const monotonic = () => (awake = Math.max(awake, performance.now()));
  const sleep = (ms: number) => {
    awake = monotonic() + ms;
    fs.sleep(ms);
  };
  return {
    "drawknife:tools/staging": {
      makePrivateFolder: (folder: Descriptor, name: string) => folder.makePrivateFolder(name),
      createPrivate: (folder: Descriptor, name: string) => folder.createPrivate(name),
      makeLink: (folder: Descriptor, name: string, target: string) => folder.makeLink(name, target),
      setMode: (item: Descriptor, mode: number) => item.setMode(mode),
      imitate: (file: Descriptor, like: Descriptor) => file.imitate(like),
      startSync() {},
      checkWritable: (folder: Descriptor, name: string) => folder.checkWritable(name),
      hasWriter: (folder: Descriptor, name: string) => folder.hasWriter(name),
      caller: () => fs.caller,
      isRunning: (caller: string) => fs.isRunning(caller),
      // A call holds the thread, so nothing can cancel or interrupt it.
      cancelled: () => false,
      commit() {},
    },
    "drawknife:tools/changes": { Watcher },
    "drawknife:tools/ignore-files": fs.ignoreFiles ?? { read: () => fail("no-entry"), global: () => fail("no-entry") },
    "drawknife:tools/store": {
      capacity: () => BigInt(store?.capacity ?? 0),
      open: (name: string) => (store && !name.includes("/") && name !== ".." ? new Descriptor(store.fs, false, store.open(name)) : fail("not-permitted")),
      inspect: (folder: Descriptor, name: string) => folder.inspect(name),
      // Nothing outside the roots is granted.
      repositories: () => [],
      revive: () => fail("not-permitted"),
    },
    "wasi:filesystem/types": { Descriptor, DirectoryEntryStream },
    "wasi:filesystem/preopens": {
      getDirectories: () =>
        fs.roots.map((root) => [new Descriptor(fs, readOnly || allowRead.includes(root), root), root] as const),
    },
    "wasi:clocks/wall-clock": { now: () => datetime(BigInt(Math.floor(fs.now())) * 1_000_000n) },
    "wasi:clocks/monotonic-clock": {
      now: () => BigInt(Math.floor(monotonic() * 1e6)),
      subscribeDuration: (ns: bigint) => new Pollable(() => sleep(Number(ns) / 1e6)),
    },
    "wasi:io/poll": { Pollable },
  };
}
