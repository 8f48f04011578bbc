// The real clients, set up as docs/clients.md says.

import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";

import { section } from "../js/support/examples.js";
import { clients } from "./clients.js";
import { holds, scriptedModel, shows } from "./model.js";
import { PNG, connect, newUser } from "./user.js";

const EDIT = ["edit", { path: "app.py", old_text: "= 1", new_text: "= 3" }];
const LONG = {
  "a wide page": ["read", { path: "wide", offset: 1 }],
  "a page of short lines": ["read", { path: "tall", offset: 1 }],
  "a long failure": ["bash", { command: "seq 50000; exit 1" }],
};

/** Each client puts the server's name before a tool's in its own way. */
const ours = (tools, name) => tools.find((tool) => new RegExp(`drawknife_*${name}$`).test((tool.namespace ?? "") + tool.name));

/** A new user who has followed the client's recipe, and a model that will make these calls. */
async function follow(t, name, calls) {
  const recipe = section("docs/clients.md", name);
  const model = await scriptedModel(t, calls, ours);
  const connection = clients[name].files?.(model.url) ?? {};
  const user = await newUser(t, clients[name].variables(model.url), connection);

  const added = await user.run(recipe.match(/^```sh\n(.*?)^```/ms)[1]);
  assert.equal(added.code, 0, added.output);
  const [, file, settings] = recipe.match(/`(~\/[^`]+)`[^`]*^```\w+\n(.*?)^```/ms);
  user.write(file, (connection[file] ?? "") + settings);
  return { user, turns: model.turns, unattended: recipe.match(/^Unattended: `(.*)`/m)[1] };
}

describe("the clients", { concurrency: true }, () => {
  for (const [name, { ask, own }] of Object.entries(clients)) {
    describe(name, { concurrency: false }, () => {
      test("looks need no approval, and a change does", async (t) => {
        const { user, turns } = await follow(t, name, [["read", { path: "app.py" }], ["job", { id: 7 }], EDIT]);
        const { output } = await user.run(ask);
        const noSuchJob = await (await connect(t, user)).callTool({ name: "job", arguments: { id: 7 } });
        assert.ok(holds(turns[1], "1|retries = 1") && holds(turns[2], noSuchJob.content[0].text), output);
        assert.equal(user.read("app.py"), "retries = 1\n");
      });

      test("in the home folder, the model learns why there are no tools", async (t) => {
        const { user, turns, unattended } = await follow(t, name, []);
        fs.renameSync(`${user.project}/.git`, `${user.home}/.git`);
        const { output } = await user.run(unattended, user.home);
        assert.ok(holds(turns[0], "too broad for a default workspace"), output);
      });

      test("unattended", async (t) => {
        const slow = ["bash", { command: "sleep 70; echo slept-$((6 * 7))", timeout: 120 }];
        const calls = [...Object.values(LONG), EDIT, ["read", { path: "dot.png" }], slow];
        const { user, turns, unattended } = await follow(t, name, calls);
        user.write("wide", Array.from({ length: 2000 }, (_, n) => `${"word ".repeat(20)}${n}\n`).join(""));
        user.write("tall", "x\n".repeat(5000));
        const { code, output } = await user.run(unattended);
        assert.equal(code, 0, output);
        const server = await connect(t, user);
        const after = (call) => turns[calls.indexOf(call) + 1];

        await t.test("the first request has our schemas and instructions, and not the client's own tools", async () => {
          for (const { name, inputSchema } of (await server.listTools()).tools) {
            const seen = ours(turns[0].tools, name)?.schema.properties ?? {};
            assert.deepEqual(Object.keys(inputSchema.properties).filter((key) => !(key in seen)), [], name);
          }
          assert.ok(holds(turns[0], server.getInstructions()));
          assert.deepEqual(turns[0].tools.filter((tool) => own.includes(tool.name) && !ours([tool], tool.name)), []);
        });
        await t.test("an edit lands", () => assert.equal(user.read("app.py"), "retries = 3\n"));
        for (const [what, call] of Object.entries(LONG)) {
          await t.test(`${what} arrives whole`, async () => {
            const { text } = (await server.callTool({ name: call[0], arguments: call[1] })).content[0];
            assert.ok(text.length > 5000 && holds(after(call), text.trim()), `${text.length} characters did not arrive`);
          });
        }
        await t.test("an image arrives", () => assert.ok(shows(after(calls.at(-2)), PNG)));
        await t.test("a command of 70 s returns", () => assert.ok(holds(after(slow), "slept-42")));
      });
    });
  }
});
