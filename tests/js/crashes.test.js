// The process dies at each step of a save, and then at each step of the recovery. The next call finds
// the files all old or all new, and nothing else.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { lay, scratch, snapshot, textOf } from "./support/disk.js";
import { changesDisk, linked, saves, swap, unsynced, WORK } from "./support/saves.js";
import { differences } from "./support/scenario.js";
import { watched } from "./support/watched.js";

const options = { tools: ["+apply_patch"] };
const die = () => assert.fail("the process dies");
const next = (workspace) => watched(workspace, {}, unsynced).call("ls", {});
const named = (workspace, call, values) =>
  [call, ...values.filter((value) => typeof value === "string").map((value) => path.relative(workspace, value))].join(" ");

/** Makes a call, with `fault` in place of the first filesystem call that `isChosen`. Gives whether one was. */
async function stopped(workspace, [tool, args], isChosen, fault = die, through = unsynced) {
  let reached = false;
  const tools = watched(workspace, options, (call, values, proceed) => {
    if (reached || !isChosen(call, values)) return through(call, values, proceed);
    reached = true;
    // Even a kill can cut a write short.
    if (call === "write") proceed(values[0].subarray(0, values[0].length >> 1), values[1]);
    return fault();
  });
  await tools.call(tool, args);
  return reached;
}

const nthChange = (n) => (call, values) => changesDisk(call, values) && n-- === 0;
const nthCall = (n) => () => n-- === 0;
const beforeItLands = (call, values) => call === "unlink" && values[0].endsWith("/.git");

function assertOneOf(workspace, versions, at) {
  const wrong = versions.map((version) => differences(version, snapshot(workspace)));
  assert.ok(wrong.some(({ length }) => length === 0), `${at}:\n${wrong.flat().join("\n")}`);
}

function assertHiddenFromGit(workspace, files, at) {
  const git = (...args) => execFileSync("git", [`--git-dir=${repository}`, `--work-tree=${workspace}`, ...args], { env, encoding: "utf8" });
  const untracked = git("ls-files", "--others", "--exclude-standard").split("\n").filter(Boolean);
  assert.deepEqual(untracked.filter((name) => !(name in files) && textOf(workspace, name) !== ""), [], at);
}
const [repository, env] = [scratch(), { PATH: process.env.PATH }];
execFileSync("git", ["init", "--quiet", "--bare", repository], { env });

const withoutLinks = (call, values, proceed) => {
  if (call === "link") throw "io";
  return unsynced(call, values, proceed);
};
const everyShape = Object.entries(saves).map(([name, save]) => [name, save, unsynced]);
const mixed = "an add, an update, a move and a delete";
const linkless = [mixed, "two files that change places"].map((name) => [`${name}, without hard links`, saves[name], withoutLinks]);

for (const [name, [tool, args, before, after], through] of [...everyShape, ...linkless]) {
  test(`a crash at any step of ${name}`, async () => {
    const versions = [before, after].map((files) => snapshot(scratch(files)));
    for (let step = 0; ; step++) {
      const workspace = scratch(before);
      if (!(await stopped(workspace, [tool, args], nthChange(step), die, through))) return assertOneOf(workspace, [versions[1]], "no crash");
      assertHiddenFromGit(workspace, { ...before, ...after }, `step ${step}`);
      const hadBegun = fs.existsSync(`${workspace}/${WORK}/.git`);
      const { text } = await next(workspace);
      assertOneOf(workspace, hadBegun ? [versions[0]] : versions, `step ${step}`);
      if (hadBegun) assert.match(text, /^\[.*interrupted.*taken back/);
    }
  });
}

const raise = () => {
  throw "io";
};
for (const name of ["several files", "two files that change places", "a move of a hard-linked file that changes", mixed]) {
  for (const [kind, choose, fault] of [["a crash", nthChange, die], ["an error", nthCall, raise]]) {
    test(`${kind} at any step of the recovery of ${name}`, async () => {
      const [tool, args, before] = saves[name];
      const old = snapshot(scratch(before));
      for (let step = 0, reached = true; reached; step++) {
        const workspace = scratch(before);
        assert.ok(await stopped(workspace, [tool, args], beforeItLands));
        reached = await stopped(workspace, ["ls", {}], choose(step), fault);
        await next(workspace);
        assertOneOf(workspace, [old], `step ${step}`);
      }
    });
  }
}

/** Crashes a save that has taken all its steps, lets `meanwhile` happen, and checks what recovery leaves. */
function afterCrash(name, [tool, args, before], meanwhile, expected, says) {
  test(name, async () => {
    const workspace = scratch(before);
    assert.ok(await stopped(workspace, [tool, args], beforeItLands));
    meanwhile(workspace);
    assert.match((await next(workspace)).text, says);
    assertOneOf(workspace, [snapshot(scratch(expected))], name);
  });
}
const put = (files) => (workspace) => lay(workspace, files);
const both = ["multi_edit", { edits: [swap("a", "1", "2"), swap("d/b", "1", "2")] }, { a: "1", "d/b": "1" }];

afterCrash("recovery keeps a later save", both, put({ a: "mine" }), { a: "mine", "d/b": "1" }, /except a\b/);
afterCrash("recovery keeps a later removal", both, (workspace) => fs.rmSync(`${workspace}/a`), { "d/b": "1" }, /except a\b/);
afterCrash(
  "recovery keeps a later save that mixes the old and the new bytes",
  ["edit", swap("f", "1 1", "2 2"), linked("1 1")],
  put({ f: "2 1" }),
  linked("2 1"),
  /except f\b/,
);
afterCrash(
  "a moved file whose old path has been taken stays where it went",
  ["multi_edit", { edits: [{ path: "a", move_to: "new/b" }] }, { a: "moved" }],
  put({ a: "mine" }),
  { a: "mine", "new/b": "moved" },
  /except a\b/,
);

test("recovery follows a workspace that was moved, and a typed call or a command waits for it too", async () => {
  const shell = () => "ran";
  for (const call of [(tools) => tools.read("a"), async (tools) => assert.match((await tools.call("bash", { command: "true" })).text, /taken back.*\nran$/)]) {
    const [first, workspace] = [scratch(both[2]), scratch()];
    await stopped(first, both, beforeItLands);
    fs.renameSync(first, workspace);
    await call(watched(workspace, { shell }, unsynced));
    assertOneOf(workspace, [snapshot(scratch(both[2]))], "moved");
  }
});

test("a nested workspace leaves the old files to the one that has the record", async () => {
  const workspace = scratch(both[2]);
  await stopped(workspace, both, beforeItLands);
  assert.ok(!(await watched(`${workspace}/d`, {}, unsynced).call("write", { path: "c", content: "3" })).isError);
  await next(workspace);
  assertOneOf(workspace, [snapshot(scratch({ ...both[2], "d/c": "3" }))], "nested");
});

test("a forged record changes nothing that the file tools could not", async () => {
  const paths = [".git/hooks/pre-commit", "sub/.GIT/config", "../outside", "out/x", "to-git/hooks/x", "/tmp/x", "a/../.git/x", ""];
  const files = { ".git/hooks/kept": "", "sub/.GIT/kept": "", "../other/kept": "", out: { symlink: "../other" }, "to-git": { symlink: ".git" } };
  const steps = paths.map((path, stem) => ({ action: "Remove", path, folder: "", stem: `x.1.${stem}` }));
  steps.push({ action: "Remove", path: "stolen", folder: "", stem: "../.git/hooks/kept" });
  // Taken back first, this puts a link on the way of the one before it.
  steps.push({ action: "Remove", path: "late/x", folder: "", stem: "x.1.0" }, { action: "Remove", path: "late", folder: "", stem: "x.1.link" });
  const workspace = scratch({
    ...files,
    ...Object.fromEntries(paths.map((_, stem) => [`${WORK}/x.1.${stem}.old`, "planted"])),
    ".git/hooks/kept.old": "",
    [`${WORK}/x.1.link.old`]: { symlink: ".git" },
    [`${WORK}/x.1.folders`]: '"out"\n".git"\n"../other"\n',
    [`${WORK}/.git`]: JSON.stringify(steps),
  });
  assert.match((await next(workspace)).text, /taken back, except/);
  assertOneOf(workspace, [snapshot(scratch({ ...files, ".git/hooks/kept.old": "", late: { symlink: ".git" } }))], "forged");
});

test("a link or a file in the work folder's place is removed, and not followed", async () => {
  for (const spec of [{ symlink: "d" }, "a file"]) {
    const workspace = scratch({ "d/x.1.lease": "", [WORK]: spec });
    await next(workspace);
    assertOneOf(workspace, [snapshot(scratch({ "d/x.1.lease": "" }))], "in its place");
  }
});

test("with nothing to recover, a call looks once", async () => {
  const [workspace, calls] = [scratch({ f: "" }), []];
  await watched(workspace, {}, (call, values, proceed) => (calls.push(named(workspace, call, values)), proceed(...values))).call("read", { path: "f" });
  assert.deepEqual(calls.filter((call) => call.includes(WORK)), [`status ${WORK}`]);
});

/** Follows what a power cut could lose: the files written to, and the folders changed, since their last sync. */
for (const [name, [tool, args, before]] of Object.entries(saves)) {
  test(`the syncs of ${name} come in an order that a power cut cannot mix`, async () => {
    const workspace = scratch(before);
    const [dirty, paths, problems] = [new Set(), new Map(), []];
    const isOurs = (file) => file.includes(WORK);
    const need = (moment, matters) => problems.push(...[...dirty].filter(matters).map((file) => `${moment}: ${file} is not synced`));
    let stage = "staging";
    const tools = watched(workspace, options, (call, values, proceed, target) => {
      const [first, second] = call === "write" || call === "resize" || call === "sync" ? [paths.get(target)] : values;
      const changed = changesDisk(call, values) ? [first, second].filter((value) => typeof value === "string") : [];
      if (call === "rename" && second.endsWith("/.git")) {
        need("the record appears", () => true);
        stage = "recorded";
      } else if (call === "unlink" && first.endsWith("/.git")) {
        need("the record goes", (file) => !isOurs(file));
        stage = "landed";
      } else if (stage === "recorded" && changed.length > 0) {
        need("the first step", () => true);
        stage = "stepping";
      } else if (stage === "landed" && changed.length > 0) {
        need("the old files go", (file) => file === `${workspace}/${WORK}`);
        stage = "clearing";
      } else if (call === "write" && !isOurs(first) && !dirty.has(first)) {
        need("a write in place", (file) => file === `${workspace}/${WORK}`);
      } else if (stage === "staging" && call === "rename" && !isOurs(second)) {
        need("a lone rename", (file) => file === first);
      }
      if (call.startsWith("sync")) dirty.delete(first);
      else if (call === "write" || call === "resize") dirty.add(first);
      else if (call === "link") dirty.add(path.dirname(second));
      else for (const file of changed) dirty.add(path.dirname(file));
      const result = proceed(...values);
      if (call === "open" || call === "createPrivate") paths.set(result.target, first);
      return result;
    });
    assert.ok(!(await tools.call(tool, args)).isError);
    assert.deepEqual(problems, []);
    assert.ok(["staging", "clearing"].includes(stage), stage);
  });
}
