// Real processes, killed at random moments in small batches. Each one first meets what the last one left.
// KILLS sets how many of each host.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { repo, scratch, snapshot } from "./support/disk.js";
import { linked, swap } from "./support/saves.js";
import { differences } from "./support/scenario.js";

const hosts = {
  "the native host": [process.env.DRAWKNIFE_BIN || `${repo}/scripts/run`, "mcp", "--workspace"],
  Node: [process.execPath, `${repo}/tests/js/support/editor.js`],
};

const version = (n) => ({ a: `${n}\n`, "sub/b": { text: `${n}\n`, mode: "755" }, ...linked("x".repeat(n * 5000) + n), [`sub/moved${n}`]: "m", [`made${n}`]: "n" });
const batch = (from, to) => [
  swap("a", `${from}`, `${to}`),
  swap("sub/b", `${from}`, `${to}`),
  swap("f", version(from).f, version(to).f),
  { path: `sub/moved${from}`, move_to: `sub/moved${to}` },
  { path: `made${from}`, delete: true },
  { path: `made${to}`, content: "n" },
];

function start([program, ...args], workspace, state) {
  const child = spawn(program, [...args, workspace], { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, XDG_STATE_HOME: state } });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on("error", () => {});
  let id = 0;
  const send = (method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
  send("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "kills", version: "1" } });
  return {
    send: (name, args) => send("tools/call", { name, arguments: args }),
    reply: async () => JSON.parse((await lines.next()).value).result,
    kill: () => child.kill("SIGKILL") && once(child, "exit"),
  };
}

for (const [name, command] of Object.entries(hosts)) {
  test(`kills of ${name} leave no mixed tree and no litter`, async (t) => {
    const [workspace, state, kills] = [scratch(version(0)), scratch(), Number(process.env.KILLS ?? 30)];
    const versions = [0, 1].map((n) => snapshot(scratch(version(n))));
    let [seed, takenBack, cleared] = [1, 0, 0];
    const random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
    for (let kill = 0; kill <= kills; kill++) {
      const server = start(command, workspace, state);
      try {
        await server.reply();
        server.send("ls", {});
        const [{ text }] = (await server.reply()).content;
        if (/taken back/.test(text)) takenBack++;
        else if (/interrupted/.test(text)) cleared++;
        const wrong = versions.map((version) => differences(version, snapshot(workspace)));
        const now = wrong.findIndex(({ length }) => length === 0);
        assert.ok(now >= 0, `after kill ${kill}: ${text}\n${wrong.flat().join("\n")}`);

        // The first batch tells how long one takes, and the kill falls among the next.
        const began = performance.now();
        for (let n = now; n < now + 6; n++) server.send("multi_edit", { edits: batch(n % 2, 1 - (n % 2)) });
        const first = await server.reply();
        assert.ok(!first.isError, first.content[0].text);
        await setTimeout(random() * (performance.now() - began));
      } finally {
        await server.kill();
      }
    }
    t.diagnostic(`${kills} kills: ${takenBack} changes taken back, ${cleared} more cleared up after`);
    assert.ok(takenBack > 0, "no kill fell in a commit");
  });
}
