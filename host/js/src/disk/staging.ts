// The parts of wit/staging.wit about owners and modes. Node has no API for extended attributes.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { hasProc, O_PATH } from "./fence.js";

export function withOpen<T>(path: string, action: (fd: number) => T): T {
  const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    return action(fd);
  } finally {
    fs.closeSync(fd);
  }
}

export function imitate(path: string, like: string): boolean {
  const original = fs.lstatSync(like);
  if (!original.isFile()) return false;
  return withOpen(path, (fd) => {
    // The owner goes first: changing it clears the set-id bits, and the mode may open the file to its group.
    const isAlike = !mayLeak(path, like, original) && takeOwner(fd, original.uid, original.gid);
    // Its group may be another, which gets what anybody has.
    const mode = isAlike ? original.mode & 0o7777 : (original.mode & 0o707) | ((original.mode & 0o7) << 3);
    return takeMode(fd, mode) && isAlike && mountOf(path) === mountOf(like);
  });
}

/** Lets in the others who may change `parent`, so that they can clear up after a crash of ours. */
export function shareFolder(path: string, parent: string): void {
  const { uid, gid, mode } = fs.statSync(parent);
  if ((mode & 0o022) === 0 && uid === process.geteuid?.()) return;
  withOpen(path, (fd) => (takeOwner(fd, uid, gid) || takeOwner(fd, -1, gid)) && takeMode(fd, (mode & 0o7777) | 0o700));
}

/**
 * Beside an ACL, a mode's group bits are only a mask, so copying them could let in a group or a user whom the
 * original keeps out. That matters only where others may not read, and only `ls` can show an ACL to Node.
 */
function mayLeak(path: string, like: string, { mode }: fs.Stats): boolean {
  if ((mode & 0o044) !== 0o040) return false;
  const forChild = [path, like].map((name) => name.replace(/^\/proc\/self\//, `/proc/${process.pid}/`));
  const { status, stdout } = spawnSync("/bin/ls", ["-ldnq", "--", ...forChild], { encoding: "utf8", env: {} });
  return status !== 0 || /^.{10}\+/m.test(stdout);
}

function takeOwner(fd: number, uid: number, gid: number): boolean {
  try {
    const made = fs.fstatSync(fd);
    if (made.uid !== uid || made.gid !== gid) fs.fchownSync(fd, uid, gid);
    return true;
  } catch {
    return false;
  }
}

function takeMode(fd: number, mode: number): boolean {
  try {
    fs.fchmodSync(fd, mode);
    return (fs.fstatSync(fd).mode & 0o7777) === mode;
  } catch {
    return false;
  }
}

/** A bind mount can share its folder's device, so Linux's mount id is the better witness. */
function mountOf(path: string): string | number {
  if (hasProc) {
    const fd = fs.openSync(path, O_PATH | fs.constants.O_NOFOLLOW);
    try {
      const id = /^mnt_id:.*/m.exec(fs.readFileSync(`/proc/self/fdinfo/${fd}`, "utf8"));
      if (id) return id[0];
    } finally {
      fs.closeSync(fd);
    }
  }
  return fs.lstatSync(path).dev;
}
