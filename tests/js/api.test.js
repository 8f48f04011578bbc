import assert from "node:assert/strict";
import test from "node:test";
import { open, Refusal } from "drawknife";
import { scratch } from "./support/disk.js";

const names = (tools) => tools.definitions().map(({ name }) => name);
const refusal = (pattern) => (error) => error instanceof Refusal && pattern.test(error.message);

test("call takes an object or JSON text, and a refusal is a reply", async () => {
  const tools = await open({ files: { f: "a\n" } });
  assert.deepEqual(await tools.call("edit", { path: "f", old_text: "a", new_text: "b" }), {
    text: "[edited f: replaced 1 occurrence at line 1]",
    isError: false,
  });
  assert.equal((await tools.call("read", '{"path": "f"}')).text.trimEnd(), "1|b");
  assert.equal((await tools.call("ls")).text.trimEnd(), "f");
  for (const [name, args] of [["read", "{"], ["read", { path: 1n }], ["read", []], ["nope", {}], [undefined, {}]]) {
    const { isError, text } = await tools.call(name, args);
    assert.ok(isError && !text.includes("trapped"), text);
  }
});

test("calls apply in the order they were made", async () => {
  const tools = await open({ files: { f: "0" } });
  await Promise.all(Array.from({ length: 50 }, (_, n) => tools.call("edit", { path: "f", old_text: `${n}`, new_text: `${n + 1}` })));
  assert.deepEqual(tools.files(), { f: "50" });
});

test("a lone surrogate is refused by every door", async () => {
  const tools = await open({ files: { f: "a\n" } });
  for (const args of [{ path: "f", content: "\ud83d" }, '{"path": "f", "content": "\ud83d"}']) {
    const { isError, text } = await tools.call("write", args);
    assert.ok(isError && /surrogate/.test(text), text);
  }
  const half = refusal(/surrogate/);
  await assert.rejects(tools.write("f", "\ud83d"), half);
  await assert.rejects(tools.write("\ud83d", "x"), half);
  await assert.rejects(tools.edit("f", "a", "\ude00"), half);
  await assert.rejects(tools.multiEdit([{ path: "f", oldText: "a", newText: "\ude00" }]), half);
  await assert.rejects(tools.grep("a", { glob: "\ude00" }), half);
  await assert.rejects(open({ files: { f: "\ud83d" } }), half);
  assert.deepEqual(tools.files(), { f: "a\n" });
});

test("typed methods give typed results", async () => {
  const tools = await open({ files: {} });
  const { text: wrote, ...written } = await tools.write("src/a.txt", "x\nk k\n");
  assert.match(wrote, /src\/a\.txt/);
  assert.deepEqual(written, { path: "src/a.txt", bytes: 6, created: true });
  await assert.rejects(tools.edit("src/a.txt", "k", "q"), refusal(/2 times/));
  const { text: edited, ...edit } = await tools.edit("src/a.txt", "k", "q", { replaceAll: true });
  assert.match(edited, /2 occurrences/);
  assert.deepEqual(edit, { path: "src/a.txt", replacements: 2, line: 2 });
  await tools.edit("src/a.txt", "", "end", { insertLine: -1 });
  await tools.multiEdit([{ path: "src/a.txt", oldText: "x", newText: "y", wholeWord: true }]);
  assert.match((await tools.read("src/a.txt", { offset: -1, limit: Infinity })).text, /^3\|end/);
  assert.match(await tools.grep("Y", { ignoreCase: true, mode: "count" }), /^src\/a\.txt:1/);
  assert.match(await tools.find("*.txt"), /^src\/a\.txt/);
  assert.match(await tools.ls(), /^src\//);
  assert.deepEqual(tools.files(), { "src/a.txt": "y\nq q\nend\n" });
});

test("typed methods refuse values that jco would bend", async () => {
  const tools = await open({ files: { f: "k k\n" } });
  await assert.rejects(tools.edit("f", "k", "q", { replaceAll: "false" }), refusal(/true or false/));
  await assert.rejects(tools.edit("f", "k", "q", { replace_all: true }), refusal(/replace_all.*replaceAll/));
  await assert.rejects(tools.write("f"), refusal(/content must be a string/));
  await assert.rejects(tools.read("f", { limit: -1 }), refusal(/negative/));
  await assert.rejects(tools.read("f", { offset: 1.5 }), refusal(/whole number/));
  assert.deepEqual(tools.files(), { f: "k k\n" });
});

test("definitions come in three formats and follow the settings", async () => {
  const tools = await open({ files: {} });
  assert.deepEqual(names(tools).sort(), ["edit", "find", "grep", "ls", "multi_edit", "read", "undo", "write"]);
  const { name, description, inputSchema } = tools.definitions("mcp")[0];
  assert.deepEqual(tools.definitions("anthropic")[0], { name, description, input_schema: inputSchema });
  assert.deepEqual(tools.definitions("openai")[0], { type: "function", function: { name, description, parameters: inputSchema } });
  assert.deepEqual(tools.definitions("openai-responses")[0], { type: "function", name, description, parameters: inputSchema, strict: false });
  assert.throws(() => tools.definitions("gemini"), refusal(/mcp, anthropic, openai/));
  assert.ok(names(await open({ files: {}, dialect: "codex" })).includes("apply_patch"));
  assert.deepEqual(names(await open({ files: {}, tools: ["read"] })), ["read"]);
});

test("preview describes a call without running it", async () => {
  const tools = await open({ files: { f: "a\n" } });
  assert.match(tools.preview("edit", { path: "f", old_text: "a", new_text: "b" }), /^\[edit\] f\n- ?a\n\+ ?b/);
  assert.deepEqual(tools.files(), { f: "a\n" });
});

test("readOnly offers no change and makes none", async () => {
  const tools = await open({ files: { f: "a\n" }, readOnly: true, shell: () => assert.fail("ran") });
  assert.deepEqual(names(tools).sort(), ["find", "grep", "ls", "read"]);
  assert.ok((await tools.call("write", { path: "f", content: "" })).isError);
  await assert.rejects(tools.write("f", ""), Refusal);
  await assert.rejects(tools.edit("f", "a", "b"), Refusal);
  assert.deepEqual(tools.files(), { f: "a\n" });
});

test("open says what is wrong with its options", async () => {
  const workspace = scratch({ f: "" });
  for (const [options, pattern] of [
    [undefined, /files.*workspace/],
    [{ workspace, files: {} }, /either/],
    [{ workspace: [] }, /at least one/],
    [{ workspace: "" }, /cannot use/],
    [{ workspace: `${workspace}/gone` }, /gone/],
    [{ workspace: `${workspace}/f` }, /not a folder/],
    [{ workspace, readonly: true }, /readonly.*readOnly/],
    [{ workspace, dialect: "klingon" }, /klingon/],
    [{ workspace, shell: true }, /function/],
    [{ files: { "../f": "" } }, /relative/],
    [{ files: { "/f": "" } }, /relative/],
    [{ files: { a: "", "a/b": "" } }, /both a file and a folder/],
    [{ files: { "a/b": "", a: "" } }, /both a file and a folder/],
    [{ files: { f: 7 } }, /string or a Uint8Array/],
    [{ files: {}, root: "app" }, /absolute/],
  ]) {
    await assert.rejects(open(options), refusal(pattern));
  }
});
