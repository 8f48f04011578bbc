// Saves of every shape, for the tests that stop one at each of its steps.

export const WORK = ".save.drawknife";
export const swap = (path, old_text, new_text) => ({ path, old_text, new_text });
export const linked = (text) => ({ f: text, twin: { hardlink: "f" } });

// Longer than one read or write, with no two stretches alike.
const body = Array.from({ length: 27_000 }, (_, line) => `line ${line}\n`).join("");
const script = (text) => ({ text, mode: "755" });
const patch = (...lines) => ["apply_patch", { patch: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") }];
const batch = (...edits) => ["multi_edit", { edits }];

const add = ["*** Add File: new/deep/n", "+hi"];
const update = ["*** Update File: u", "@@", "-b", "+longer"];
const move = ["*** Update File: m", "*** Move to: to/m", "@@", "-x", "+y"];
const remove = ["*** Delete File: d"];

/** By name: a tool, its arguments, and the files before and after. */
export const saves = {
  "a new file in new folders": ["write", { path: "a/b/f", content: body }, {}, { "a/b/f": body }],
  "an overwrite in a subfolder": ["write", { path: "d/f", content: "new\n" }, { "d/f": script("") }, { "d/f": script("new\n") }],
  "an edit": ["edit", swap("f", "top", "a longer top"), { f: script(`top${body}`) }, { f: script(`a longer top${body}`) }],
  "growing in place": ["edit", swap("f", "top", "a longer top"), linked(`top${body}`), linked(`a longer top${body}`)],
  "shrinking in place": ["edit", swap("f", "a longer top", "top"), linked(`a longer top${body}`), linked(`top${body}`)],
  "several files": [
    ...batch(swap("a", "1", "one"), swap("f", "three", "3"), swap("sub/b", "2", "two")),
    { a: script("1\n"), "sub/b": "2\n", ...linked("three\n") },
    { a: script("one\n"), "sub/b": "two\n", ...linked("3\n") },
  ],
  "a delete": [...patch(...remove), { d: "z\n" }, {}],
  "a move over a file": [...patch(...move), { m: "x\n", "to/m": "" }, { "to/m": "y\n" }],
  "a move of a hard-linked file that changes": [
    ...patch(...move),
    { m: script("x\n"), twin: { hardlink: "m" } },
    { "to/m": script("y\n"), twin: script("y\n") },
  ],
  "two files that change places": [
    ...batch({ path: "a", move_to: "t" }, { path: "b", move_to: "a" }, { path: "t", move_to: "b" }),
    { a: script("1\n"), b: "2\n" },
    { a: "2\n", b: script("1\n") },
  ],
  "a file that becomes a folder": [...batch({ path: "d", delete: true }, { path: "d/f", content: "1" }), { d: "z\n" }, { "d/f": "1" }],
  "an add, an update, a move and a delete": [
    ...patch(...add, ...update, ...move, ...remove),
    { u: "a\nb\n", m: script("x\n"), d: "z\n" },
    { "new/deep/n": "hi\n", u: "a\nlonger\n", "to/m": script("y\n") },
  ],
};

/** Whether a filesystem call can change what is on the disk. */
export const changesDisk = (call, values) =>
  /^(make|remove|create|unlink|rename|link|write|resize)/.test(call) || (call === "open" && Boolean(values[1].create));

/** Makes a call, unless it is a sync: no test cuts the power, and they take most of the time. */
export const unsynced = (call, values, proceed) => (call.startsWith("sync") ? undefined : proceed(...values));
