// Files in memory. Folders are Maps, so that `constructor` and `__proto__` are names like any other.
import { fail, type Access, type Entry, type Facts, type Filesystem, type OpenFile, type Status, type Store } from "./filesystem.js";

interface File {
  /** Longer than `size`, so that appends are cheap; the rest is zeros. */
  buffer: Uint8Array;
  size: number;
  links: number;
  modifiedNs: bigint;
}
type Folder = Map<string, Item>;
type Item = File | Folder;

const typeOf = (item: Item) => (item instanceof Map ? "directory" : "regular-file");
const asFile = (item: Item) => (item instanceof Map ? fail("is-directory") : item);
const asFolder = (item: Item) => (item instanceof Map ? item : fail("not-directory"));
const namesOf = (path: string) => path.split("/").filter(Boolean);

export class Memory implements Filesystem {
  readonly roots: [string];
  readonly caller = "memory";
  #top: Folder = new Map();
  #inodes = new WeakMap<Item, bigint>();
  #lastInode = 0n;
  #lastChangeNs = 0n;
  #sleptMs = 0;

  constructor(root: string) {
    this.roots = [root];
    this.#makeFolders(namesOf(root));
  }

  /** A history that lives as long as its tools do. A worker has only 128 MB. */
  static store(): Store {
    const fs = new Memory("/");
    const open = (name: string) => (name === "." ? "/" : (fs.#makeFolders([name]), `/${name}`));
    return { fs, open, capacity: 50_000_000 };
  }

  /** Create or replace the file at a path under the root, with its folders. Keeps `bytes`. */
  put(path: string, bytes: Uint8Array): void {
    const names = namesOf(`${this.roots[0]}/${path}`);
    this.#makeFolders(names.slice(0, -1));
    const file = this.#openFile(names.join("/"), { create: true });
    Object.assign(file, { buffer: bytes, size: bytes.length, modifiedNs: this.#changeTime() });
  }

  /** Every file under the root. The bytes are views, not copies. */
  files(): [string, Uint8Array][] {
    const found: [string, Uint8Array][] = [];
    const folders: [string, Folder][] = [["", asFolder(this.#find(this.roots[0]))]];
    for (const [prefix, folder] of folders) {
      for (const [name, item] of folder) {
        if (item instanceof Map) folders.push([`${prefix}${name}/`, item]);
        else found.push([prefix + name, item.buffer.subarray(0, item.size)]);
      }
    }
    return found.sort(([a], [b]) => (a < b ? -1 : 1));
  }

  open(path: string, access: Access): OpenFile {
    const item = access.write || access.create ? this.#openFile(path, access) : this.#find(path);
    const writable = () => (access.write ? asFile(item) : fail("bad-descriptor"));
    if (access.truncate) this.#resize(writable(), 0);
    return {
      status: () => this.#status(item),
      read: (length, offset) => asFile(item).buffer.subarray(offset, Math.min(offset + length, asFile(item).size)),
      write: (bytes, offset) => {
        const file = writable();
        this.#resize(file, Math.max(file.size, offset + bytes.length));
        file.buffer.set(bytes, offset);
        return bytes.length;
      },
      resize: (size) => this.#resize(writable(), size),
      sync() {},
      close() {},
    };
  }

  status(path: string): Status {
    return this.#status(this.#find(path));
  }

  inspect(path: string): Facts | undefined {
    const { item } = this.#place(path);
    if (!item) return undefined;
    const { size, inode: identity, modifiedNs: modified } = this.#status(item);
    return { mode: item instanceof Map ? 0o040755 : 0o100644, size, identity, modified, changed: modified };
  }

  list(path: string): Entry[] {
    return Array.from(asFolder(this.#find(path)), ([name, item]) => ({ name, type: typeOf(item) }));
  }

  readLink(path: string): string {
    this.#find(path);
    return fail("invalid");
  }

  makeFolder(path: string): void {
    this.#add(path, new Map());
  }

  removeFolder(path: string): void {
    if (asFolder(this.#find(path)).size > 0) fail("not-empty");
    this.#remove(path);
  }

  unlink(path: string): void {
    asFile(this.#find(path)).links--;
    this.#remove(path);
  }

  rename(from: string, to: string, into: Memory): void {
    const file = asFile(this.#find(from));
    const { item } = into.#place(to);
    if (item === file) return;
    if (item) into.unlink(to);
    into.#add(to, file);
    this.#remove(from);
  }

  link(from: string, to: string, into: Memory): void {
    const file = asFile(this.#find(from));
    into.#add(to, file);
    file.links++;
  }

  syncFolder(): void {}

  makePrivateFolder(path: string): void {
    this.makeFolder(path);
  }

  createPrivate(path: string): OpenFile {
    return this.open(path, { write: true, create: true, exclusive: true });
  }

  makeLink(): void {
    fail("unsupported");
  }

  setMode(): void {}

  checkWritable(): void {}

  hasWriter(): boolean {
    return false;
  }

  isRunning(): boolean {
    return false;
  }

  imitate(): boolean {
    return true;
  }

  now(): number {
    return Date.now() + this.#sleptMs;
  }

  /** Nobody else can hold a lease here, so only the clock moves. */
  sleep(ms: number): void {
    this.#sleptMs += ms;
  }

  release(): void {}

  #find(path: string): Item {
    return namesOf(path).reduce<Item>((item, name) => asFolder(item).get(name) ?? fail("no-entry"), this.#top);
  }

  #place(path: string) {
    const cut = path.lastIndexOf("/") + 1;
    const [folder, name] = [asFolder(this.#find(path.slice(0, cut))), path.slice(cut)];
    return { folder, name, item: folder.get(name) };
  }

  #add<T extends Item>(path: string, added: T): T {
    const { folder, name, item } = this.#place(path);
    if (item) fail("exist");
    // As on disk, so that whatever is made here can be saved there.
    if (new TextEncoder().encode(name).length > 255) fail("name-too-long");
    folder.set(name, added);
    return added;
  }

  #remove(path: string): void {
    const { folder, name } = this.#place(path);
    folder.delete(name);
  }

  #makeFolders(names: string[]): void {
    let folder = this.#top;
    for (const name of names) {
      if (!folder.has(name)) folder.set(name, new Map());
      folder = asFolder(folder.get(name)!);
    }
  }

  #openFile(path: string, { create, exclusive }: Access): File {
    const { item } = this.#place(path);
    if (item && !(create && exclusive)) return asFile(item);
    if (!create) fail("no-entry");
    return this.#add(path, { buffer: new Uint8Array(), size: 0, links: 1, modifiedNs: this.#changeTime() });
  }

  #resize(file: File, size: number): void {
    if (size > file.buffer.length) {
      const grown = new Uint8Array(Math.max(size, 2 * file.buffer.length));
      grown.set(file.buffer);
      file.buffer = grown;
    }
    file.buffer.fill(0, size, file.size);
    file.size = size;
    file.modifiedNs = this.#changeTime();
  }

  /** Later than every earlier change, however coarse the clock. */
  #changeTime(): bigint {
    const now = BigInt(Math.floor(this.now())) * 1_000_000n;
    return (this.#lastChangeNs = now > this.#lastChangeNs ? now : this.#lastChangeNs + 1n);
  }

  #status(item: Item): Status {
    if (!this.#inodes.has(item)) this.#inodes.set(item, ++this.#lastInode);
    const { links, size, modifiedNs } = item instanceof Map ? { links: 1, size: 0, modifiedNs: 0n } : item;
    const inode = this.#inodes.get(item)!;
    return { type: typeOf(item), links: BigInt(links), size: BigInt(size), modifiedNs, device: 0n, inode };
  }
}
