// Calls that meet the aids while they are being downloaded, as in a browser.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import test from "node:test";
import { Aids } from "../../host/js/dist/aids.js";
import { loadCores } from "../../host/js/dist/cores.js";
import { openMemory } from "../../host/js/dist/memory-tools.js";

const cores = await loadCores(readFile);
const download = async () => WebAssembly.compile(await readFile(new URL("../../host/js/dist/generated/aids.core.wasm", import.meta.url)));
const files = { "a.py": "f(1)\n", "a.txt": "one\n" };

test("only a call that needs the aids loads them, and calls keep their order meanwhile", async (t) => {
  const load = t.mock.fn(download);
  const tools = openMemory({ ...cores, aids: new Aids(load) }, { files });
  await tools.edit("a.txt", "one", "two");
  await tools.read("a.py");
  assert.equal(load.mock.callCount(), 0);

  const [broken, read, mended] = await Promise.all([
    tools.edit("a.py", "1)", "1, 2"),
    tools.read("a.py"),
    tools.call("edit", { path: "a.py", old_text: "2", new_text: "2)" }),
  ]);
  assert.match(broken.text, /no longer parses/);
  assert.equal(read.text, "1|f(1, 2");
  assert.deepEqual(mended, { text: "[edited a.py: replaced 1 occurrence at line 1]", isError: false });
  assert.deepEqual(tools.files(), { "a.py": "f(1, 2)\n", "a.txt": "two\n" });
  assert.equal(load.mock.callCount(), 1);
});

test("without the aids a change lands with no note, and the download is not tried for each", async (t) => {
  const load = t.mock.fn(() => Promise.reject(new Error("offline")));
  const tools = openMemory({ ...cores, aids: new Aids(load) }, { files });
  for (const [from, to] of [["1)", "1"], ["f", "g"]]) assert.doesNotMatch((await tools.edit("a.py", from, to)).text, /parse/);
  assert.equal(tools.files()["a.py"], "g(1\n");
  assert.equal(load.mock.callCount(), 1);
});
