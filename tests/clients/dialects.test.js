// Each dialect against the schemas that its original really sends to a model.

import assert from "node:assert/strict";
import { test } from "node:test";

import { clients } from "./clients.js";
import { scriptedModel } from "./model.js";
import { connect, newUser } from "./user.js";

const CLAUDE = ["Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep", "Bash"];
const ORIGINALS = {
  "claude-code": { client: "Claude Code", flags: `--tools ${CLAUDE}`, tools: CLAUDE },
  // A model that Codex does not know is given plain functions, and not a script to call them from.
  codex: { client: "Codex", flags: "--model scripted", tools: ["exec_command", "write_stdin", "view_image"] },
  opencode: { client: "OpenCode", flags: "", tools: ["read", "write", "edit", "glob", "grep", "bash"] },
};

const values = (schema) => schema.enum ?? [{ string: "true", integer: 1, number: 1, boolean: false, array: ["true"] }[schema.type]];

for (const [dialect, { client, flags, tools }] of Object.entries(ORIGINALS)) {
  test(`${dialect} takes each parameter of ${client}'s tools`, async (t) => {
    const { url, turns } = await scriptedModel(t, []);
    const user = await newUser(t, clients[client].variables(url), clients[client].files?.(url));
    const { output } = await user.run(`${clients[client].ask} ${flags}`);
    const server = await connect(t, user, "--dialect", dialect);

    const refusals = [];
    for (const name of tools) {
      const { properties, required } = turns[0]?.tools.find((tool) => tool.name === name)?.schema ?? assert.fail(`no ${name}: ${output}`);
      const least = Object.fromEntries(required.map((key) => [key, values(properties[key])[0]]));
      for (const [key, schema] of Object.entries(properties)) {
        for (const value of values(schema)) {
          const { text } = (await server.callTool({ name, arguments: { ...least, [key]: value } })).content[0];
          if (/no tool named|unknown argument|is required|must be (a|one of|true)/.test(text)) refusals.push(`${name} ${key}: ${text}`);
        }
      }
    }
    assert.deepEqual(refusals, []);
    assert.match((await server.callTool({ name: tools[0], arguments: { wrong: 1 } })).content[0].text, /unknown argument/);
  });
}
