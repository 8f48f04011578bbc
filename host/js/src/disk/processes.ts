// What can be known of other processes, for wit/staging.wit: whether one still runs, and whether one is writing a file.
import fs from "node:fs";
import { hostname } from "node:os";
import { threadId } from "node:worker_threads";
import { hasProc } from "./fence.js";

/** A file that has not changed for so long is not in the middle of being saved. */
const QUIET_MS = 3000;
const MOST_OWN = 10_000;

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function findSpace(): string {
  if (process.platform !== "linux") return hostname().replace(/[^a-z0-9]/gi, "");
  const boot = fs.readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8);
  return `${boot}-${fs.readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")}`;
}

// Two processes that know no space may have one id, and must not be taken for each other.
const space = attempt(findSpace) ?? Math.random().toString(16).slice(2);

export const caller = `${space}-${process.pid}-${threadId}`;

export function isRunning(other: string): boolean | undefined {
  const pid = other.startsWith(`${space}-`) && /^([1-9]\d*)-/.exec(other.slice(space.length + 1))?.[1];
  if (!pid) return undefined;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return false;
  }
  const awaitsItsParent = /\) Z [^)]*$/.test(attempt(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "");
  return !awaitsItsParent;
}

const identity = ({ dev, ino }: fs.BigIntStats) => `${dev}:${ino}`;
const version = (file: fs.BigIntStats) => `${identity(file)}:${file.mtimeNs}`;
/** The versions that we wrote. A file may be written among the history, and then renamed into a workspace. */
const own = new Set<string>();

/**
 * Node can only look through every process's descriptors, which takes milliseconds. So it does that
 * for a file that another program has just written to, and once for all the files of a call.
 */
export class Writers {
  #open?: Set<string>;

  constructor(private readonly roots: readonly string[]) {}

  wrote(file: fs.BigIntStats): void {
    if (own.size === MOST_OWN) own.clear();
    own.add(version(file));
  }

  has(file: fs.BigIntStats): boolean {
    if (!hasProc || Date.now() - Number(file.mtimeMs) > QUIET_MS || own.has(version(file))) return false;
    return (this.#open ??= this.#scan()).has(identity(file));
  }

  forget(): void {
    this.#open = undefined;
  }

  #scan(): Set<string> {
    const open = new Set<string>();
    for (const pid of fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
      for (const fd of attempt(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []) {
        const link = `/proc/${pid}/fd/${fd}`;
        attempt(() => {
          const target = fs.readlinkSync(link);
          const isWritten = this.roots.some((root) => target.startsWith(root)) && fs.lstatSync(link).mode & 0o200;
          if (isWritten) open.add(identity(fs.statSync(link, { bigint: true })));
        });
      }
    }
    return open;
  }
}
