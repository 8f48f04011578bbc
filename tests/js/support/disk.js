// Real folders for tests.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { bytesOf } from "./scenario.js";

export const repo = fileURLToPath(new URL("../../..", import.meta.url));

// The scenarios expect a new file to have mode 644.
process.umask(0o022);
const base = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "drawknife-js-")));
process.env.XDG_STATE_HOME = path.join(base, "state");
process.on("exit", () => fs.rmSync(base, { recursive: true, force: true }));

/** A new folder named `ws`, alone in its parent, holding `files` as a scenario spells them. */
export function scratch(files = {}) {
  const workspace = path.join(fs.mkdtempSync(`${base}/`), "ws");
  fs.mkdirSync(workspace);
  lay(workspace, files);
  return workspace;
}

export function lay(workspace, files) {
  for (const [name, spec] of Object.entries(files)) {
    const file = path.join(workspace, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (spec.symlink) fs.symlinkSync(spec.symlink, file);
    else if (spec.hardlink) fs.linkSync(path.join(workspace, spec.hardlink), file);
    else if (spec.fifo) execFileSync("mkfifo", [file]);
    else fs.writeFileSync(file, bytesOf(spec));
    if (spec.mode) fs.chmodSync(file, parseInt(spec.mode, 8));
  }
}

/** Each file, link and empty folder, in the workspace and beside it: its mode, and its bytes or target. */
export function snapshot(workspace) {
  const found = new Map();
  const visit = (file) => {
    const stats = fs.lstatSync(file);
    const children = stats.isDirectory() ? fs.readdirSync(file) : [];
    for (const name of children) visit(path.join(file, name));
    if (children.length > 0 || file === workspace) return;
    const bytes = stats.isFile() ? fs.readFileSync(file) : Buffer.from(stats.isSymbolicLink() ? fs.readlinkSync(file) : "");
    found.set(path.relative(workspace, file), { mode: stats.mode, bytes });
  };
  visit(path.dirname(workspace));
  return found;
}

export const textOf = (workspace, name) => fs.readFileSync(path.join(workspace, name), "utf8");

export const openDescriptors = () => fs.readdirSync("/dev/fd").length;
