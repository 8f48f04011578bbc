import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { relative } from "node:path";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { open } from "drawknife";
import { Disk } from "../../host/js/dist/disk/disk.js";
import { Fence, hasProc } from "../../host/js/dist/disk/fence.js";
import { imports } from "../../host/js/dist/wasi.js";
import { lay, openDescriptors, repo, scratch, snapshot, textOf } from "./support/disk.js";
import { watched } from "./support/watched.js";

const preopen = (disk, readOnly) => imports(disk, { readOnly })["wasi:filesystem/preopens"].getDirectories()[0][0];
const throwsCode = (action, code) => assert.throws(action, (thrown) => thrown === code, `${action} should fail with ${code}`);

/** Every way to change something at `path`, as the guest would ask for it. */
const changes = (root, path) => [
  () => root.openAt({}, path, {}, { write: true }),
  () => root.openAt({}, `${path}2`, { create: true }, {}),
  () => root.createDirectoryAt(`${path}2`),
  () => root.removeDirectoryAt(path),
  () => root.unlinkFileAt(path),
  () => root.renameAt(path, root, "taken"),
  () => root.renameAt("f", root, path),
  () => root.linkAt({}, path, root, "taken"),
  () => root.linkAt({}, "f", root, `${path}2`),
  () => root.createPrivate(`${path}2`),
  () => root.makePrivateFolder(`${path}2`),
  () => root.makeLink(`${path}2`, "f"),
];

test("a save is staged, and keeps the mode and owner", async () => {
  const workspace = scratch({ f: "old\n" });
  const file = `${workspace}/f`;
  if (process.getuid() === 0) fs.chownSync(file, 1234, 5678);
  fs.chmodSync(file, 0o750);
  const before = fs.statSync(file);
  const reader = fs.openSync(file);
  await (await open({ workspace })).edit("f", "old", "new");
  const after = fs.statSync(file);
  assert.deepEqual([after.mode, after.uid, after.gid], [before.mode, before.uid, before.gid]);
  assert.deepEqual([fs.readFileSync(reader, "utf8"), textOf(workspace, "f")], ["old\n", "new\n"]);
  fs.closeSync(reader);
});

test("a file whose ACL keeps its group out is written in place", async () => {
  const workspace = scratch({ f: { text: "old\n", mode: "600" } });
  // u::rw-, u:1234:rw-, g::---, m::rw-, o::---, in the kernel's form.
  const acl = "0200000001000600ffffffff02000600d204000004000000ffffffff10000600ffffffff20000000ffffffff";
  execFileSync("python3", ["-c", `import os; os.setxattr("f", "system.posix_acl_access", bytes.fromhex("${acl}"))`], { cwd: workspace });
  const before = fs.statSync(`${workspace}/f`);
  await (await open({ workspace })).edit("f", "old", "new");
  assert.deepEqual([fs.statSync(`${workspace}/f`).ino, textOf(workspace, "f")], [before.ino, "new\n"]);
});

test("a staging file starts private, and stays so if it cannot take the mode", (t) => {
  const workspace = scratch({ f: "" });
  const disk = new Disk([workspace]);
  t.mock.method(fs, "fchmodSync", () => assert.fail("not permitted"));
  disk.createPrivate(`${workspace}/new`).close();
  assert.equal(disk.imitate(`${workspace}/new`, `${workspace}/f`, disk), false);
  assert.equal(fs.statSync(`${workspace}/new`).mode & 0o777, 0o600);
  throwsCode(() => disk.createPrivate(`${workspace}/new`), "exist");
  throwsCode(() => disk.imitate(`${workspace}/new`, `${workspace}/gone`, disk), "no-entry");
  disk.release();
  assert.deepEqual(fs.readdirSync(workspace).sort(), ["f", "new"]);
});

for (const pin of new Set([hasProc, false])) {
  test(`the filesystem itself stays inside the workspace, ${pin ? "by handle" : "by path"}`, () => {
    const workspace = scratch({ f: "", "../ws2/s": "x", out: { symlink: "../ws2" }, l: { symlink: "../ws2/s" } });
    const before = snapshot(workspace);
    const disk = new Disk([workspace], new Fence([workspace], pin));
    const root = preopen(disk, false);
    assert.equal(root.statAt({}, "f").type, "regular-file");
    for (const path of ["out/s", "../ws2/s", `${workspace}2/s`]) {
      const looks = [() => root.statAt({}, path), () => root.openAt({}, path, {}, { read: true }), () => root.readlinkAt(path)];
      for (const action of [...looks, ...changes(root, path)]) throwsCode(action, "not-permitted");
    }
    throwsCode(() => root.openAt({ symlinkFollow: true }, "l", {}, { read: true }), "loop");
    throwsCode(() => root.openAt({}, "out", { directory: true }, { read: true }), "not-directory");
    disk.release();
    assert.deepEqual(snapshot(workspace), before);
  });
}

test("a folder swapped for a link in mid-call leads nowhere", { skip: !hasProc && "needs Linux" }, async () => {
  const workspace = scratch({ "d/f": "a\n", "../other/f": "a\n" });
  const tools = watched(workspace, {}, (name, args, proceed) => {
    if (name === "rename") {
      fs.renameSync(`${workspace}/d`, `${workspace}/moved`);
      fs.symlinkSync("../other", `${workspace}/d`);
      lay(workspace, { [relative(workspace, args[0])]: "planted\n" });
    }
    return proceed(...args);
  });
  await tools.edit("d/f", "a", "b");
  assert.deepEqual([textOf(workspace, "../other/f"), textOf(workspace, "moved/f")], ["a\n", "b\n"]);
});

test("the filesystem itself enforces readOnly", () => {
  const root = preopen(new Disk([scratch({ f: "", g: "" })]), true);
  for (const action of changes(root, "g")) throwsCode(action, "read-only");
});

test("a name that is not UTF-8 does not end a search", { skip: process.platform !== "linux" && "needs Linux" }, async () => {
  const workspace = scratch({ a: "pin\n", z: "pin\n", "back\\slash é": "pin\n" });
  fs.writeFileSync(Buffer.concat([Buffer.from(`${workspace}/m`), Buffer.from([0xff])]), "pin\n");
  assert.match(await (await open({ workspace })).grep("pin"), /^a:1:pin\nback\\slash é:1:pin\nz:1:pin\n\[.*\b1\b/);
});

test("no descriptor outlives its call, and a search holds few", async () => {
  const workspace = scratch(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`d${n % 100}/f${n}`, "pin\n"])));
  const before = openDescriptors();
  let most = 0;
  const tools = watched(workspace, {}, (name, args, proceed) => {
    most = Math.max(most, openDescriptors());
    return proceed(...args);
  });
  assert.equal((await tools.grep("pin", { limit: 1000 })).match(/:pin/g).length, 300);
  await tools.edit("d0/f0", "pin", "peg");
  await assert.rejects(tools.edit("d0/f0", "pin", "peg"));
  assert.ok(most < before + 30, `${most - before} were open at once`);
  assert.equal(openDescriptors(), before);
});

test("a large file that was replaced is closed soon after", async () => {
  const rest = "x".repeat(1_000_000);
  const workspace = scratch({ f: `a${rest}` });
  const tools = await open({ workspace });
  const before = openDescriptors();
  await tools.edit("f", "a", "b");
  assert.ok(textOf(workspace, "f") === `b${rest}`);
  for (let tries = 0; openDescriptors() > before && tries < 1000; tries++) await setTimeout(10);
  assert.equal(openDescriptors(), before);
});

test("after a trap the next call works, nothing leaks, and a write needs a read", async () => {
  const workspace = scratch({ f: "a\n" });
  let broken = true;
  const tools = watched(workspace, { dialect: "pi" }, (name, args, proceed) => {
    if (broken && name === "read") throw new WebAssembly.RuntimeError("unreachable");
    return proceed(...args);
  });
  const before = openDescriptors();
  const { isError, text } = await tools.call("read", { path: "f" });
  assert.ok(isError && text.includes("restarted"), text);
  assert.equal(openDescriptors(), before);
  broken = false;
  assert.ok((await tools.call("write", { path: "f", content: "b\n" })).isError);
  assert.equal((await tools.call("read", { path: "f" })).text.trimEnd(), "a");
  await tools.write("f", "b\n");
  assert.equal(textOf(workspace, "f"), "b\n");
});

for (const [kind, extra] of [["a file", {}], ["a hard-linked file", { twin: { hardlink: "f" } }]]) {
  test(`two processes editing ${kind} lose no acknowledged edit`, async () => {
    const workspace = scratch({ f: "END\n", ...extra });
    const editor = `
      import { readdirSync, writeFileSync } from "node:fs";
      import { open } from "drawknife";
      const [workspace, who] = process.argv.slice(1);
      const tools = await open({ workspace });
      writeFileSync(workspace + "/../" + who, "ready");
      while (readdirSync(workspace + "/..").length < 3);
      for (let n = 0; n < 200; n++) {
        const { isError } = await tools.call("edit", { path: "f", old_text: "END", new_text: who + n + "\\nEND" });
        if (!isError) console.log(who + n);
      }`;
    const edit = (who) =>
      promisify(execFile)(process.execPath, ["--input-type=module", "-e", editor, workspace, who], { cwd: repo, timeout: 120_000 });
    const acknowledged = (await Promise.all([edit("a"), edit("b")])).map(({ stdout }) => stdout.match(/.+/g) ?? []);
    for (const lines of acknowledged) assert.ok(lines.length >= 100, `only ${lines.length} edits went through`);
    assert.deepEqual(textOf(workspace, "f").match(/.+/g).sort(), ["END", ...acknowledged.flat()].sort());
    assert.deepEqual(fs.readdirSync(workspace).sort(), ["f", ...Object.keys(extra)]);
  });
}
