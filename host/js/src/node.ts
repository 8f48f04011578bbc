// The entry for Node.
import { readFileSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { list, text } from "./check.js";
import { loadCores } from "./cores.js";
import { Disk } from "./disk/disk.js";
import { findHidden, isUnder } from "./disk/hidden.js";
import { ignoreFiles } from "./disk/ignore-files.js";
import { diskStore } from "./disk/store.js";
import { openMemory } from "./memory-tools.js";
import { Refusal } from "./refusal.js";
import { createTools } from "./tools.js";
import type { DiskOptions, MemoryOptions, MemoryTools, Tools } from "./types.js";

export { Refusal } from "./refusal.js";
export type * from "./types.js";

/** Open the tools on files in memory. */
export function open(options: MemoryOptions): Promise<MemoryTools>;
/** Open the tools on one or more folders. */
export function open(options: DiskOptions | MemoryOptions): Promise<Tools>;
export async function open(options: DiskOptions | MemoryOptions): Promise<Tools> {
  const cores = await loadCores(readFile, readFileSync);
  if (!isDisk(options)) return openMemory(cores, options);
  if (process.platform === "win32") throw new Refusal("[a workspace on disk needs Linux or macOS; use WSL, or { files }]");

  const { workspace, home = homedir(), allowRead = [], denyRead = [], ...rest } = options;
  const folders = list(text)([workspace].flat(), "workspace");
  if (folders.length === 0) throw new Refusal("[workspace must name at least one folder]");
  const find = (paths: unknown, name: string) => Promise.all(list(text)(paths, name).map((path) => lookUp(path, name)));
  const workspaces = await Promise.all(folders.map((folder) => lookUp(folder, "a workspace", true)));
  const [allowed, denied] = [await find(allowRead, "allowRead"), await find(denyRead, "denyRead")];
  const reals = (found: Found[]) => [...new Set(found.map(({ real }) => real))];
  const roots = reals(workspaces);
  // The innermost grant counts, so one inside a workspace would take the right to write away.
  const readable = allowed.filter(({ real, isFolder }) => isFolder && !isUnder(real, roots));
  const respelt = [...workspaces, ...readable].filter(({ given, real }) => given !== real);
  const disk = new Disk([...roots, ...reals(readable)], undefined, ignoreFiles(home));
  return createTools(cores, disk, { ...rest, home }, diskStore(text(home, "home")), {
    aliases: respelt.map(({ given, real }) => [given, real]),
    allowRead: reals(readable),
    ...findHidden(text(home, "home"), roots, reals(allowed), reals(denied)),
  });
}

function isDisk(options: DiskOptions | MemoryOptions): options is DiskOptions {
  return typeof options === "object" && options !== null && "workspace" in options && !("files" in options);
}

interface Found {
  /** Absolute, as the caller spelt it. */
  given: string;
  /** With links resolved. */
  real: string;
  isFolder: boolean;
}

async function lookUp(path: string, purpose: string, needsFolder = false): Promise<Found> {
  try {
    const real = await realpath(path);
    const isFolder = (await stat(real)).isDirectory();
    if (needsFolder && !isFolder) throw new Error("it is not a folder");
    return { given: resolve(path), real, isFolder };
  } catch (cause) {
    throw new Refusal(`[cannot use ${JSON.stringify(path)} as ${purpose}: ${(cause as Error).message}]`, { cause });
  }
}
