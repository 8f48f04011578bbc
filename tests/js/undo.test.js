// History under Node and in memory, beyond the scenarios.
import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { open, Refusal } from "drawknife";
import { openDescriptors, scratch, snapshot } from "./support/disk.js";
import { differences } from "./support/scenario.js";

const shell = (command, { cwd }) => execSync(command, { cwd, encoding: "utf8" });

async function undo(tools) {
  const { text, isError } = await tools.call("undo");
  assert.equal(isError, false, text);
}

test("a command of the caller's shell is undone, with modes, links and the git folder", async () => {
  const workspace = scratch({ "d/run": { text: "a\n", mode: "750" }, link: { symlink: "/nowhere" }, f: "1\n" });
  shell("git init -q; head -c 400000 /dev/urandom | git hash-object -w --stdin", { cwd: workspace });
  const tools = await open({ workspace, shell });
  await tools.call("bash", { command: "true" });
  fs.writeFileSync(`${workspace}/f`, "2\n");
  const before = snapshot(workspace);
  const { text } = await tools.call("bash", { command: "rm -rf d link .git; echo 3 > f; echo done | tee new" });
  assert.match(text, /^done\n\[changed 1 file and removed \d+ files; undo takes that back\]$/);
  await undo(tools);
  assert.deepEqual(differences(before, snapshot(workspace)), []);
});

test("a shell that changes files in memory is undone", async () => {
  const tools = await open({ files: { f: "a\n" }, shell: (command) => (tools.setFile("f", command), "") });
  await tools.call("bash", { command: "b\n" });
  await tools.call("bash", { command: "c\n" });
  await undo(tools);
  assert.deepEqual(tools.files(), { f: "b\n" });
});

test("the drawknife command undoes what Node did, and the reverse", async () => {
  const workspace = scratch({ f: "a\n" });
  const before = snapshot(workspace);
  const drawknife = (...words) => execFileSync(process.env.DRAWKNIFE_BIN, words, { cwd: workspace, encoding: "utf8" });
  const tools = await open({ workspace, shell });
  await tools.call("bash", { command: "echo b > f" });
  drawknife("call", "bash", '{"command": "rm f"}');
  assert.equal((await tools.call("undo", { id: 2 })).isError, false);
  assert.match(drawknife("undo"), /^undid change 1/);
  assert.deepEqual(differences(before, snapshot(workspace)), []);
});

test("history() lists the changes and shows a diff", async () => {
  const tools = await open({ files: { f: "a\n" } });
  await tools.call("edit", { path: "f", old_text: "a", new_text: "b" });
  assert.match(tools.history(), /^1 edit, \d+ s ago: f$/);
  assert.match(tools.history(1), /\n--- a\/f\n\+\+\+ b\/f\n@@ -1,1 \+1,1 @@\n-a\n\+b\n$/);
  assert.throws(() => tools.history(2), Refusal);
});

test("history: false offers no undo", async () => {
  const tools = await open({ files: {}, history: false });
  assert.ok(!tools.definitions().some(({ name }) => name === "undo"));
});

test("history in memory stays within its 50 MB, and keeps the latest changes", async () => {
  const tools = await open({ files: {} });
  for (let number = 0; number < 8; number++) {
    tools.setFile(`f${number}`, new Uint8Array(9_000_000));
    await tools.call("multi_edit", { edits: [{ path: `f${number}`, delete: true }] });
  }
  const ids = tools.history().match(/^\d+/gm);
  assert.ok(ids.length >= 4 && ids.length <= 5 && ids[0] === "8", `${ids}`);
});

test("history holds no descriptor between calls", async () => {
  const tools = await open({ workspace: scratch({ f: "a\n" }), shell: () => "" });
  const before = openDescriptors();
  await tools.call("bash", { command: "true" });
  await tools.call("edit", { path: "f", old_text: "a", new_text: "b" });
  await undo(tools);
  assert.equal(openDescriptors(), before);
});
