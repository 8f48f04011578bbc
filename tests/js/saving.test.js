// Each guard of a save, met at the one filesystem call where it matters.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { lay, scratch, snapshot } from "./support/disk.js";
import { linked, WORK } from "./support/saves.js";
import { differences } from "./support/scenario.js";
import { watched } from "./support/watched.js";

const edit = (path, old_text = "1", new_text = "2") => ["edit", { path, old_text, new_text }];
const edits = (...paths) => ["multi_edit", { edits: paths.map((path) => edit(path)[1]) }];
const write = (path, content = "2") => ["write", { path, content }];
const patch = (...lines) => ["apply_patch", { patch: ["Begin Patch", ...lines, "End Patch"].map((line) => `*** ${line}\n`).join("") }];
const move = (from, to) => `Update File: ${from}\n*** Move to: ${to}\n-1\n+2`;

const fail = (code) => () => {
  throw code;
};
const put = (files) => (workspace) => lay(workspace, files);
const remove = (name) => (workspace) => fs.rmSync(`${workspace}/${name}`, { force: true });
const both = (...actions) => (workspace) => actions.forEach((action) => action(workspace));
const backdate = (name) => (workspace) => fs.utimesSync(`${workspace}/${name}`, 1, 1);
/** Changes a file's bytes, but neither its size nor its time. */
const sneak = (name) => both(put({ [name]: "X" }), backdate(name));
/** Removes our lease, as one who takes it over does first. */
const takeOver = (workspace) => fs.readdirSync(`${workspace}/${WORK}`).forEach((name) => name.endsWith(".lease") && remove(`${WORK}/${name}`)(workspace));
const noLinks = (code) => [/^link/, fail(code), Infinity];

/**
 * Each of `events` is a pattern for a call such as `rename a b`, what happens just before it, and how often.
 * The reply must match `says`, the files end as `after`, and the calls, one a line, match `calls`.
 */
function check(name, [tool, args], { files = {}, options, events = [], says, after = files, calls = /^/ }) {
  test(name, async () => {
    const workspace = scratch(files);
    for (const name of Object.keys(files)) backdate(name)(workspace);
    const [made, met] = [[], events.map(() => 0)];
    let isWatched = false;
    const tools = watched(workspace, { tools: ["+apply_patch"], ...options }, (call, values, proceed) => {
      if (!isWatched) return proceed(...values);
      const paths = values.filter((value) => typeof value === "string").map((value) => path.relative(workspace, value));
      made.push([call, ...paths].join(" "));
      for (const [index, [pattern, action, times = 1]] of events.entries()) {
        if (pattern.test(made.at(-1)) && met[index]++ < times) action(workspace);
      }
      return proceed(...values);
    });
    // As if the conversation had read them.
    for (const path of Object.keys(files)) await tools.call("read", { path });
    isWatched = true;
    const { text } = await tools.call(tool, args);
    assert.match(text, says);
    assert.deepEqual(differences(snapshot(scratch(after)), snapshot(workspace)), []);
    assert.ok(!met.includes(0), `an event never came in:\n${made.join("\n")}`);
    assert.match(made.join("\n"), calls);
  });
}

const [saved, changed, busy] = [/^(\[(edited|created|overwrote|wrote)|Success)/, /^\[another program changed/m, /busy/];

check("a file that appears is not replaced by a new one", write("n"), {
  events: [[/^sync/, put({ n: "theirs" })]],
  says: changed,
  after: { n: "theirs" },
});
check("a file that appears is not replaced by a new one, without hard links", write("n"), {
  events: [[/^sync/, put({ n: "theirs" })], noLinks("unsupported")],
  says: changed,
  after: { n: "theirs" },
});
check("a file that appears is not replaced by a move", patch(move("f", "n")), {
  files: { f: "1" },
  events: [[/^sync/, put({ n: "theirs" })]],
  says: changed,
  after: { f: "1", n: "theirs" },
});
check("a folder that appears is used", write("d/n"), {
  events: [[/^makeFolder/, put({ "d/theirs": "" })]],
  says: saved,
  after: { "d/n": "2", "d/theirs": "" },
});
check("a change that keeps the size and time stops an edit", edit("f"), {
  files: { f: "1" },
  events: [[/^sync/, sneak("f")]],
  says: changed,
  after: { f: "X" },
});
for (const [clock, changedNs] of [["stands still", () => 10n ** 18n], ["has moved on", (status) => status.changedNs]]) {
  for (const moment of ["createPrivate", "sync"]) {
    test(`a change of the same size and time, before ${moment}, is found where the clock ${clock}`, async () => {
      const workspace = scratch({ f: "1" });
      backdate("f")(workspace);
      // So that the change falls in a later tick.
      await setTimeout(20);
      const tools = watched(workspace, {}, (call, values, proceed) => {
        if (call === moment) sneak("f")(workspace);
        const result = proceed(...values);
        return call === "status" ? { ...result, changedNs: changedNs(result) } : result;
      });
      assert.match((await tools.call(...edit("f"))).text, changed);
    });
  }
}
check("a change that keeps the size and time stops a delete", patch("Delete File: f", "Add File: n\n+2"), {
  files: { f: "1" },
  events: [[/^sync/, sneak("f")]],
  says: changed,
  after: { f: "X" },
});
check("a change after the last read stops a lone delete", patch("Delete File: f"), {
  files: { f: "1" },
  events: [[/^read/, (workspace) => fs.utimesSync(`${workspace}/f`, 2, 2)]],
  says: changed,
});
check("a change to a later file is found before the first is replaced", edits("f", "g"), {
  files: { f: "1", g: "1" },
  events: [[/^sync/, put({ g: "theirs" })]],
  says: changed,
  after: { f: "1", g: "theirs" },
  calls: /(?<![^])(?![^]*rename \S+ f$)/m,
});
check("another file of the same size and time is not replaced", edit("f"), {
  files: { f: "1" },
  events: [[/^imitate/, both(put({ g: "X" }), backdate("g"), (workspace) => fs.renameSync(`${workspace}/g`, `${workspace}/f`))]],
  says: changed,
  after: { f: "X" },
});
check("a file that shrinks while it is read is not edited", edit("f"), {
  files: { f: "1 and more" },
  events: [[/^read/, put({ f: "1" })]],
  says: changed,
  after: { f: "1" },
});
check("taking back leaves a new file that was changed, and says so", patch("Add File: a\n+1", "Add File: b\n+1"), {
  events: [[/^link \S+ b$/, put({ a: "theirs", b: "theirs" })]],
  says: /could not be taken back for a;/,
  after: { a: "theirs", b: "theirs" },
});
check("taking back a write in place leaves what an editor saved since", edits("f", "g"), {
  files: { ...linked("1"), g: "1" },
  events: [[/^rename \S+ g$/, both(put({ f: "2 and mine" }), fail("io"))]],
  says: /could not be taken back for f;/,
  after: { ...linked("2 and mine"), g: "1" },
});
check("a write in place grows the file, writes, cuts nothing and syncs", edit("f", "1", "22"), {
  files: linked("1"),
  says: saved,
  after: linked("22"),
  calls: /writing\n(?:(?!resize)[^])*^write\n(?:(?!resize)[^])*^write\nsync$/m,
});
check("a write in place that shrinks the file cuts it last", edit("f", "11", "2"), {
  files: linked("11"),
  says: saved,
  after: linked("2"),
  calls: /^write\nresize\nsync$/m,
});
check("a file over the cap is written in place, and taken back whole", patch("Add File: f\n+2", "Add File: n\n+2"), {
  files: linked("1".repeat(20)),
  options: { maxFileBytes: 10 },
  events: [[/^link \S+ n$/, put({ n: "theirs" })]],
  says: changed,
  after: { ...linked("1".repeat(20)), n: "theirs" },
});
for (const [what, call, files] of [
  ["an edit", edit("f"), { f: "1" }],
  ["a write in place", edit("f"), linked("1")],
  ["a delete", patch("Delete File: f"), { f: "1" }],
]) {
  check(`a lease that was taken over stops ${what}`, call, {
    files,
    events: [[/^read/, both(takeOver, put({ [`${WORK}/next.1.lease`]: "", [`${WORK}/.gitignore`]: "*\n" }))]],
    says: busy,
    after: { ...files, [`${WORK}/next.1.lease`]: "", [`${WORK}/.gitignore`]: "*\n" },
  });
}
for (const pattern of [/^makePrivateFolder/, /^createPrivate/, /^rename/]) {
  check(`a failure of ${pattern} gives the true cause`, edit("f"), {
    files: { f: "1" },
    events: [[pattern, fail("insufficient-space"), Infinity]],
    says: /no space left/,
  });
}
for (const code of ["unsupported", "not-permitted", "io"]) {
  check(`where a link gives ${code}, a patch adds, updates and moves over a file`, patch("Add File: n\n+2", move("f", "g")), {
    files: { f: "1", g: "old" },
    events: [noLinks(code)],
    says: saved,
    after: { g: "2", n: "2\n" },
  });
}
check("a move that is not permitted is refused", patch(move("f", "n")), {
  files: { f: "1" },
  events: [[/^rename f /, fail("not-permitted"), Infinity]],
  says: /permission denied/,
});
check("a file in a folder that takes no new one is written in place", edit("d/f"), {
  files: { "d/f": "1" },
  events: [[/^makePrivateFolder d\//, fail("access"), Infinity]],
  says: saved,
  after: { "d/f": "2" },
  calls: /writing$/m,
});
check("a file is saved in a workspace whose own folder takes no new one", edits("d/f", "e/f"), {
  files: { "d/f": "1", "e/f": "1" },
  events: [[/^makePrivateFolder \./, fail("access"), Infinity]],
  says: saved,
  after: { "d/f": "2", "e/f": "2" },
});
check("a plain edit syncs once, and keeps no record and no old file", edit("f"), {
  files: { f: "1" },
  says: saved,
  after: { f: "2" },
  calls: /^(?![^]*(\.old|\/\.git\s|sync[^]*sync))/,
});
check("leases are taken in order, before any file is read", edits("z/f", "a/f"), {
  files: { "a/f": "1", "z/f": "1" },
  says: saved,
  after: { "a/f": "2", "z/f": "2" },
  calls: /^(?:(?!\nread)[^])*makePrivateFolder \.(?:(?!\nread)[^])*makePrivateFolder a(?:(?!\nread)[^])*makePrivateFolder z/,
});
check("a file that was replaced twice is taken back", patch(move("f", "h"), move("g", "h"), "Add File: n\n+2"), {
  files: { f: "1\nf", g: "1\ng", h: "old" },
  events: [[/^(link|rename) \S+ n$/, fail("io"), 2]],
  says: /^\[n: an I\/O error/m,
});

test("old files that cannot be put back yet are kept, and the next call puts them back", async () => {
  const workspace = scratch({ f: "1", g: "1" });
  let isBroken = true;
  const tools = watched(workspace, {}, (call, [from, to, ...rest], proceed) =>
    isBroken && call === "rename" && (to.endsWith("/g") || from.endsWith(".old")) ? fail("io")() : proceed(from, to, ...rest),
  );
  assert.match((await tools.call(...edits("f", "g"))).text, /could not be taken back for f;/);
  assert.match((await tools.call(...edit("g"))).text, /cannot be taken back yet/);
  isBroken = false;
  assert.match((await tools.call("read", { path: "f" })).text, /taken back.*\n1\|1/);
  assert.deepEqual(fs.readdirSync(workspace), ["f", "g"]);
});

test("a save is refused while a program has the file open for writing", { skip: process.platform !== "linux" && "needs Linux" }, async () => {
  const workspace = scratch({ f: "1" });
  const tools = watched(workspace, {}, (_, values, proceed) => proceed(...values));
  const [reader, writer] = ["r", "a"].map((flags) => fs.openSync(`${workspace}/f`, flags));
  assert.match((await tools.call(...edit("f"))).text, /open for writing/);
  fs.closeSync(writer);
  assert.match((await tools.call(...edit("f"))).text, saved);
  fs.closeSync(reader);
});

test("a typed write is told that the workspace is read-only before it touches anything", async () => {
  const tools = watched(scratch(), { readOnly: true }, (call) => assert.fail(call));
  await assert.rejects(tools.write("f", ""), /the workspace is read-only/);
});
