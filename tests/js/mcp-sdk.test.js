// The official MCP client against the built binary, under the handshake and without it.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const command = process.env.DRAWKNIFE_BIN ?? fileURLToPath(new URL("../../target/release/drawknife", import.meta.url));
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

for (const [revision, mode] of [
  ["2025-11-25", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
]) {
  test(`the SDK lists and calls the tools under ${revision}`, async (t) => {
    const workspace = await mkdtemp(join(tmpdir(), "drawknife-"));
    const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });
    t.after(async () => {
      await client.close();
      await rm(workspace, { recursive: true });
      await rm(`${workspace}-state`, { recursive: true, force: true });
    });
    const errors = [];
    client.onerror = (error) => errors.push(error);
    const env = { XDG_STATE_HOME: `${workspace}-state` };
    await client.connect(new StdioClientTransport({ command, args: ["mcp", "--workspace", workspace], env }));
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    const call = (name, args, options) => client.callTool({ name, arguments: args }, options);

    const tools = new Map((await client.listTools()).tools.map((tool) => [tool.name, tool]));
    assert.equal(tools.size, 10);
    assert.equal(tools.get("read").annotations.readOnlyHint, true);
    assert.equal(tools.get("edit").annotations.destructiveHint, true);

    await call("write", { path: "app.py", content: "retries = 1 # für 🧭\n" });
    const edited = await call("edit", { path: "app.py", old_text: "= 1", new_text: "= 3" });
    assert.deepEqual(edited.content, [{ type: "text", text: "[edited app.py: replaced 1 occurrence at line 1]" }]);
    assert.equal(await readFile(join(workspace, "app.py"), "utf8"), "retries = 3 # für 🧭\n");
    assert.equal((await call("edit", { path: "app.py", old_text: "= 1", new_text: "= 3" })).isError, true);
    assert.match((await call("bash", { command: "cat app.py" })).content[0].text, /^retries = 3/);

    await writeFile(join(workspace, "dot.png"), Buffer.from(PNG, "base64"));
    const picture = await call("read", { path: "dot.png" });
    assert.deepEqual(picture.content[1], { type: "image", mimeType: "image/png", data: PNG });

    // This client puts the id last, and must still be told which request was too long.
    await assert.rejects(call("write", { path: "big", content: "x".repeat(64_000_000) }), /over 64 MB/);
    assert.match((await call("read", { path: "app.py" })).content[0].text, /^1\|retries = 3/);
    assert.deepEqual(errors, []);
  });
}
