// Keeps paths inside the workspaces, whatever links their folders turn out to be.
import fs from "node:fs";
import { fail } from "../filesystem.js";

/** Linux's flag to hold a place without opening what is there. Node has no name for it. */
export const O_PATH = 0o10000000;

/** Whether `/proc/self/fd/N/name` can stand in for `openat`, which Node lacks. */
export const hasProc = process.platform === "linux" && fs.existsSync("/proc/self/fdinfo");

const MOST_HELD = 16;

interface Held {
  path: string;
  fd?: number;
}

/**
 * Each folder is checked once and remembered for the rest of the call, so a search pays by the folder and
 * not by the file. With `pin` it is held open and used through that handle, so a link swapped in after the
 * check leads nowhere.
 */
export class Fence {
  /** Least recently used first. */
  #held = new Map<string, Held>();
  /** The last of them, and its spelling. A search asks for it once for each file. */
  #last?: [string, string];

  constructor(
    private readonly roots: readonly string[],
    private readonly pin = hasProc,
  ) {}

  /** A safe spelling of `path`, provided that its last name is not followed. */
  entry(path: string): string {
    if (this.roots.includes(path)) return `${this.folder(path)}/.`;
    const cut = path.lastIndexOf("/");
    return this.folder(path.slice(0, cut) || "/") + path.slice(cut);
  }

  /** A safe spelling of the folder at `path`. */
  folder(path: string): string {
    if (this.#last?.[0] === path) return this.#last[1];
    const held = this.#held.get(path) ?? this.#hold(path);
    this.#held.delete(path);
    this.#held.set(path, held);
    if (this.#held.size > MOST_HELD) this.#drop(this.#held.keys().next().value!);
    this.#last = [path, held.path];
    return held.path;
  }

  release(): void {
    this.#last = undefined;
    for (const path of this.#held.keys()) this.#drop(path);
  }

  #hold(path: string): Held {
    if (!this.pin) return { path: this.#inside(fs.realpathSync.native(path)) };
    const fd = fs.openSync(path, O_PATH | fs.constants.O_DIRECTORY);
    try {
      this.#inside(fs.readlinkSync(`/proc/self/fd/${fd}`));
      return { path: `/proc/self/fd/${fd}`, fd };
    } catch (error) {
      fs.closeSync(fd);
      throw error;
    }
  }

  #inside(real: string): string {
    const inside = this.roots.some((root) => root === "/" || real === root || real.startsWith(`${root}/`));
    return inside ? real : fail("not-permitted");
  }

  #drop(path: string): void {
    const fd = this.#held.get(path)?.fd;
    this.#held.delete(path);
    if (fd !== undefined) fs.closeSync(fd);
  }
}
