// Something else happens between two filesystem calls of a save: another program writes, or another
// drawknife takes the lease over.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { Disk } from "../../host/js/dist/disk/disk.js";
import { scratch, textOf } from "./support/disk.js";
import { swap, unsynced } from "./support/saves.js";
import { watched } from "./support/watched.js";

/** Tools that take any other holder for dead. */
const successor = (workspace) => watched(workspace, {}, unsynced, Object.assign(new Disk([workspace]), { caller: "next", isRunning: () => false }));
const names = (workspace) => fs.readdirSync(workspace).sort();

/** Runs a call once for each filesystem call that it makes, with `meanwhile` just before that one. */
async function atEachStep(files, tool, args, meanwhile, check) {
  for (let chosen = 0, reached = true; reached; chosen++) {
    const workspace = scratch(files);
    const seen = [];
    let outcome;
    const tools = watched(workspace, { tools: ["+apply_patch"] }, (call, values, proceed) => {
      if (seen.length === chosen) outcome = meanwhile(workspace);
      seen.push(call);
      return unsynced(call, values, proceed);
    });
    const reply = await tools.call(tool, args);
    reached = seen.length > chosen;
    if (reached) await check({ workspace, reply, outcome: await outcome, before: seen.slice(0, chosen), at: `step ${chosen}: ${reply.text}` });
  }
}

test("a holder that stalls past a takeover loses nothing of its successor's", async () => {
  const overtake = (workspace) => successor(workspace).call("edit", swap("f", "b", "B"));
  await atEachStep({ f: "a b\n" }, "edit", swap("f", "a", "A"), overtake, async ({ workspace, reply, outcome, at }) => {
    assert.ok(!outcome.isError, outcome.text);
    assert.equal(textOf(workspace, "f"), reply.isError ? "a B\n" : "A B\n", at);
    await successor(workspace).call("ls", {});
    assert.deepEqual(names(workspace), ["f"], at);
  });
});

test("a batch that stalls past a takeover ends all old or all new, and claims no more", async () => {
  const [edits, overtake] = [[swap("f", "1", "2"), swap("d/g", "1", "2")], (workspace) => successor(workspace).call("ls", {})];
  await atEachStep({ f: "1", "d/g": "1" }, "multi_edit", { edits }, overtake, async ({ workspace, reply, at }) => {
    await overtake(workspace);
    const allowed = !reply.isError ? /22/ : reply.text.includes("check what is there") ? /11|22/ : /11/;
    assert.match(textOf(workspace, "f") + textOf(workspace, "d/g"), allowed, at);
    assert.deepEqual([names(workspace), names(`${workspace}/d`)], [["d", "f"], ["g"]], at);
  });
});

test("a running holder's commit is left alone", async () => {
  const other = (workspace) => watched(workspace, {}, unsynced, Object.assign(new Disk([workspace]), { caller: "other" }));
  const edits = [swap("f", "1", "2"), swap("g", "1", "2")];
  await atEachStep({ f: "1", g: "1" }, "multi_edit", { edits }, (workspace) => other(workspace).call("ls", {}), ({ workspace, outcome, at }) => {
    assert.equal(textOf(workspace, "f") + textOf(workspace, "g"), "22", at);
    assert.doesNotMatch(outcome.text, /interrupted/, at);
    assert.deepEqual(names(workspace), ["f", "g"], at);
  });
});

test("an outside change is never overwritten, by a save or by its undo", async () => {
  const edits = [swap("f", "1", "one"), swap("g", "2", "two")];
  const append = (workspace) => ["f", "g"].forEach((name) => fs.appendFileSync(`${workspace}/${name}`, "outside\n"));
  let [kept, steps] = [0, 0];
  await atEachStep({ f: "1\n", g: "2\n" }, "multi_edit", { edits }, append, ({ workspace, before, at }) => {
    // From a file's last check to its rename, nothing can see a change.
    const blind = before.at(-1) === "status";
    const survived = ["f", "g"].every((name) => textOf(workspace, name).endsWith("outside\n"));
    assert.ok(survived || blind, at);
    assert.deepEqual(names(workspace), ["f", "g"], at);
    [kept, steps] = [kept + Number(survived), steps + 1];
  });
  assert.ok(steps - kept <= 4 && steps > 50, `${kept} of ${steps}`);
});

test("a file made private while its new content is staged stays private", async () => {
  const hide = (workspace) => fs.chmodSync(`${workspace}/f`, 0o600);
  await atEachStep({ f: "a\n" }, "edit", swap("f", "a", "b"), hide, ({ workspace, before, at }) => {
    // Only the last look comes after the sync.
    if (!before.includes("sync") || before.at(-1) === "sync") assert.equal(fs.statSync(`${workspace}/f`).mode & 0o777, 0o600, at);
  });
});
