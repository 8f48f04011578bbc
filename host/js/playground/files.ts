// Sets of files: how two differ, a name for a new file, and saving one to the computer.
import type { Content } from "../src/browser.js";
import { element } from "./dom.js";

export type Files = ReadonlyMap<string, Content>;

const same = (a?: Content, b?: Content) =>
  typeof a === "object" && typeof b === "object" ? a.length === b.length && a.every((byte, at) => byte === b[at]) : a === b;

/** The paths that were added, removed or changed, in order. */
export const differing = (before: Files, after: Files) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((path) => !same(before.get(path), after.get(path))).sort();

/** `name`, or `name (2)` and so on if a file or a folder has it. */
export function freeName(name: string, files: Files): string {
  const taken = new Set(Array.from(files.keys(), (path) => path.split("/")[0]));
  let free = name;
  for (let copy = 2; taken.has(free); copy++) free = name.replace(/(?<=.)(\.[^.]*)?$/, ` (${copy})$1`);
  return free;
}

export function download(path: string, content: Content): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  element("a", { href, download: path.split("/").at(-1) }).click();
  // A browser that asks where to save reads the blob only then.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
