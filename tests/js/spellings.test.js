// On a filesystem that ignores case, two spellings are one file, with one lease and one stamp.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { diskStore } from "../../host/js/dist/disk/store.js";
import { scratch, snapshot } from "./support/disk.js";
import { changesDisk, swap, unsynced } from "./support/saves.js";
import { differences } from "./support/scenario.js";
import { watched } from "./support/watched.js";

/** Spells each name of a path as its folder has it, if it does. */
const asStored = (path) =>
  path.split("/").reduce((folder, name) => {
    const names = fs.statSync(folder || "/", { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder || "/") : [];
    return `${folder}/${names.includes(name) ? name : (names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name)}`;
  });

const caseBlind = (workspace, before = () => {}, options = {}) =>
  watched(workspace, options, (call, values, proceed) => {
    before(call, values);
    return unsynced(call, values.map((value) => (typeof value === "string" && value.startsWith(workspace) ? asStored(value) : value)), proceed);
  }, undefined, diskStore(workspace));
const assertHolds = (workspace, files) => assert.deepEqual(differences(snapshot(scratch(files)), snapshot(workspace)), []);
const respell = { path: "readme", move_to: "README" };

for (const [name, edits, after] of [
  ["a rename that changes only case", [respell], { README: "1 2" }],
  ["such a rename between edits", [swap("readme", "1", "a"), respell, swap("Readme", "2", "b")], { README: "a b" }],
  ["edits under two spellings", [swap("readme", "1", "a"), swap("README", "2", "b")], { readme: "a b" }],
  ["a delete under another spelling", [swap("readme", "1", "a"), { path: "README", delete: true }], {}],
  ["a new file in a deleted one's place", [{ path: "readme", delete: true }, { path: "README", content: "new" }], { README: "new" }],
  ["files in a folder of two spellings", [{ path: "d/x", content: "x" }, { path: "D/y", content: "y" }], { readme: "1 2", "d/x": "x", "d/y": "y" }],
]) {
  test(name, async () => {
    const workspace = scratch({ readme: "1 2", "d/kept": "" });
    const tools = caseBlind(workspace);
    const { text, isError } = await tools.call("multi_edit", { edits });
    assert.ok(!isError, text);
    assertHolds(workspace, { ...after, "d/kept": "" });
    const undone = await tools.call("undo");
    assert.ok(!undone.isError, undone.text);
    assertHolds(workspace, { readme: "1 2", "d/kept": "" });
  });
}

test("a command that changes only the case of names is undone", async () => {
  const workspace = scratch({ readme: "1", "d/kept": "2" });
  const shell = () => (["readme", "d"].forEach((name) => fs.renameSync(`${workspace}/${name}`, `${workspace}/${name.toUpperCase()}`)), "");
  const tools = caseBlind(workspace, undefined, { shell });
  await tools.call("bash", { command: "rename" });
  const { text, isError } = await tools.call("undo");
  assert.ok(!isError, text);
  assertHolds(workspace, { readme: "1", "d/kept": "2" });
});

test("two spellings share one stamp", async () => {
  const workspace = scratch({ readme: "1" });
  const tools = caseBlind(workspace);
  const write = (path) => tools.call("write", { path, content: path });
  await tools.call("read", { path: "readme" });
  await tools.call("edit", swap("README", "1", "2"));
  assert.ok(!(await write("readme")).isError);
  fs.writeFileSync(`${workspace}/readme`, "mine");
  assert.match((await write("Readme")).text, /changed/);
});

test("a crash in such a rename, and another in its recovery, lose nothing", async () => {
  const dying = (n) => (call, values) => changesDisk(call, values) && n-- === 0 && assert.fail("the process dies");
  const dies = async (reply) => (await reply).text.includes("trapped");
  for (let first = 0; ; first++) {
    for (let second = 0, reached = true; reached; second++) {
      const workspace = scratch({ readme: "1" });
      if (!(await dies(caseBlind(workspace, dying(first)).call("multi_edit", { edits: [respell] })))) return;
      reached = await dies(caseBlind(workspace, dying(second)).call("ls", {}));
      await caseBlind(workspace).call("ls", {});
      assertHolds(workspace, { [fs.existsSync(`${workspace}/README`) ? "README" : "readme"]: "1" });
    }
  }
});

test("where case counts, hard links that differ only in case are two names", async () => {
  const workspace = scratch({ readme: "1", README: { hardlink: "readme" } });
  await watched(workspace, {}, unsynced).call("multi_edit", { edits: [swap("readme", "1", "2"), { path: "README", delete: true }] });
  assertHolds(workspace, { readme: "2" });
});
