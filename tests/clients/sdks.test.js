// The SDK examples of docs/clients.md.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { repo } from "../js/support/disk.js";
import { example } from "../js/support/examples.js";
import { holds, scriptedModel, shows } from "./model.js";
import { PNG, connect, newUser } from "./user.js";

for (const heading of ["Vercel's AI SDK", "OpenAI's Agents SDK"]) {
  test(heading, async (t) => {
    const edit = ["edit", { path: "app.py", old_text: "= 1", new_text: "= 3" }];
    const { url, turns } = await scriptedModel(t, [edit, edit, ["read", { path: "dot.png" }]]);
    const user = await newUser(t, {
      ANTHROPIC_BASE_URL: `${url}/v1`,
      ANTHROPIC_API_KEY: "scripted",
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "scripted",
      OPENAI_AGENTS_DISABLE_TRACING: "1",
    });
    fs.symlinkSync(`${process.env.DRAWKNIFE_CLIENTS}/node_modules`, `${user.home}/node_modules`);
    fs.mkdirSync(`${user.project}/node_modules`);
    fs.symlinkSync(`${repo}/host/js`, `${user.project}/node_modules/drawknife`);
    user.write("agent.mjs", example("docs/clients.md", heading));

    assert.deepEqual(await user.run("node agent.mjs"), { code: 0, output: "Done.\n" });
    assert.equal(user.read("app.py"), "retries = 3\n");
    const refusal = await (await connect(t, user)).callTool({ name: edit[0], arguments: edit[1] });
    assert.ok(holds(turns[1], "[edited app.py") && holds(turns[2], refusal.content[0].text));
    assert.ok(shows(turns[3], PNG));
  });
}

test("Python's MCP SDK", async (t) => {
  const user = await newUser(t);
  user.write("agent.py", example("docs/clients.md", "Python's MCP SDK", "python"));
  assert.match((await user.run("python agent.py")).output, /^\[edited app.py/);
  assert.equal(user.read("app.py"), "retries = 3\n");
});
