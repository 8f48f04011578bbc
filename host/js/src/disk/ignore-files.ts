// The few files outside the workspaces that the guest may read: wit/ignore-files.wit.
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fail, type IgnoreFiles } from "../filesystem.js";
import { system } from "./errors.js";

const { O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = fs.constants;

const NAMES = [".gitignore", ".ignore", "exclude", ".git", "commondir"];
const MOST_CONFIG_BYTES = 1 << 20;
const MOST_INCLUDES = 3;

function read(path: string, most: number, follow: boolean): Buffer {
  const status = system(() => (follow ? fs.statSync : fs.lstatSync)(path, { throwIfNoEntry: false })) ?? fail("no-entry");
  if (status.isDirectory()) fail("is-directory");
  // Opening a device can do things. One reads as empty, as /dev/null is meant to.
  if (!status.isFile() && !status.isSymbolicLink()) return Buffer.alloc(0);
  const fd = system(() => fs.openSync(path, O_RDONLY | O_NONBLOCK | (follow ? 0 : O_NOFOLLOW)));
  try {
    const bytes = Buffer.alloc(Math.min(status.size, most));
    return system(() => bytes.subarray(0, fs.readSync(fd, bytes)));
  } finally {
    fs.closeSync(fd);
  }
}

/** The last `core.excludesFile` in one of git's configuration files, or in those that it always includes. */
function excludesFile(config: string, home: string, includes = MOST_INCLUDES): string | undefined {
  let text: string, section: string | undefined, found: string | undefined;
  try {
    text = read(config, MOST_CONFIG_BYTES, true).toString();
  } catch {
    return undefined;
  }
  for (const line of text.split("\n")) {
    const [, name, key, quoted, bare] = /^\s*(?:\[([^\]]*)\]\s*)?(?:(\w+)\s*=\s*(?:"([^"]*)|([^#;]*)))?/.exec(line)!;
    section = name ?? section;
    const path = (quoted ?? bare ?? "").trim().replace(/^~(?=\/)/, () => home);
    const setting = `${section}.${key}`.toLowerCase();
    if (setting === "core.excludesfile") found = path;
    if (setting === "include.path" && includes > 0) found = excludesFile(resolve(dirname(config), path), home, includes - 1) ?? found;
  }
  return found;
}

export const ignoreFiles = (home: string): IgnoreFiles => ({
  read: (path, most) => (NAMES.includes(basename(path)) ? read(path, most, false) : fail("not-permitted")),

  global(gitFolder, most) {
    const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = process.env;
    const folder = join(XDG_CONFIG_HOME || join(home, ".config"), "git");
    const users = GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : [join(home, ".gitconfig"), join(folder, "config")];
    const named = [join(gitFolder, "config"), ...users, "/etc/gitconfig"].map((config) => excludesFile(config, home));
    return read(resolve(dirname(gitFolder), named.find((path) => path !== undefined) ?? join(folder, "ignore")), most, true);
  },
});
