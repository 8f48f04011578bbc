import assert from "node:assert/strict";
import test from "node:test";
import { open } from "drawknife";
import { scratch } from "./support/disk.js";

const answer = async (shell) => (await open({ files: {}, shell, maxOutputBytes: 1000 })).call("bash", { command: "x" });

test("shell tools appear only with a function to run them", async () => {
  const bare = await open({ files: {} });
  assert.ok((await bare.call("bash", { command: "true" })).isError);
  const tools = await open({ files: {}, shell: () => "ran" });
  const added = tools.definitions().filter(({ name }) => !bare.definitions().some((tool) => tool.name === name));
  assert.deepEqual(added.map(({ name }) => name), ["bash"]);
  assert.ok(!("background" in added[0].inputSchema.properties));
});

test("the function gets the command, its folder, its timeout and the budget, in any dialect", async () => {
  const workspace = scratch({ "sub/f": "" });
  const seen = [];
  const shell = async (...args) => `call ${seen.push(args)}`;
  const tools = await open({ workspace, shell, maxOutputBytes: 2000 });
  assert.deepEqual(await tools.call("bash", { command: "echo '$x'", cwd: "sub", timeout: "5" }), { text: "call 1", isError: false });
  assert.match((await tools.call("bash", { command: "pwd", cwd: ".." })).text, /outside/);
  assert.ok((await tools.call("bash", {})).isError);
  assert.ok((await tools.call("bash", { command: "echo \ud83d" })).isError);
  await (await open({ workspace, shell, dialect: "claude-code" })).call("Bash", '{"command": "ls", "timeout": 7000}');
  assert.deepEqual(seen, [
    ["echo '$x'", { cwd: `${workspace}/sub`, timeoutMs: 5000, maxOutputBytes: 2000 }],
    ["ls", { cwd: workspace, timeoutMs: 7000, maxOutputBytes: 30_000 }],
  ]);
});

test("whatever the function does, the answer is a proper reply", async () => {
  assert.deepEqual(await answer(() => ({ text: "no", isError: true })), { text: "no", isError: true });
  assert.deepEqual(await answer(() => ""), { text: "[no output]", isError: false });
  assert.deepEqual(await answer(() => Promise.reject(new Error("gone"))), { text: "[the command failed: gone]", isError: true });
  assert.match((await answer(() => {})).text, /must return a string/);
  const { text } = await answer(() => `<${"€".repeat(5000)}>`);
  assert.match(text, /^<€+\n\[\d+ bytes omitted\]\n€+>$/);
  assert.ok(Buffer.byteLength(text) <= 1000);
});

test("the host and the component agree on which argument is the command", async () => {
  const tools = await open({ files: {}, shell: (command) => `ran ${command}` });
  for (const args of ['{"Command": "a"}', '{"cmd": "a"}', '{"command": null, "C_MD": "a"}', '\ufeff{"command": "a"}']) {
    assert.deepEqual(await tools.call("bash", args), { text: "ran a", isError: false }, args);
  }
  assert.ok((await tools.call("bash", { command: "a", cmd: "b" })).isError);
  const editor = await open({ files: {}, dialect: "text-editor", shell: () => assert.fail("nothing is run") });
  assert.deepEqual((await editor.call("bash", { restart: true })).isError, false);
});

test("a reply has fewer than 2,000 lines, and a failure at most 9,000 bytes", async () => {
  const tools = await open({ files: {}, shell: (command) => ({ text: command, isError: command.startsWith("!") }) });
  const lines = (await tools.call("bash", { command: `first${"\n".repeat(2500)}last` })).text.split("\n");
  assert.deepEqual([lines[0], lines.at(-1), lines.length], ["first", "last", 1999]);
  const { text } = await tools.call("bash", { command: `!${"x".repeat(20_000)}.` });
  assert.ok(text.length <= 9000 && text.endsWith("x."));
});
