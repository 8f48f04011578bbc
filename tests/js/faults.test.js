// Fails each filesystem call of a save in turn. Whichever it is, the files end all old or all new,
// the reply says which, and nothing is left behind.
import assert from "node:assert/strict";
import test from "node:test";
import { openDescriptors, scratch, snapshot } from "./support/disk.js";
import { saves, unsynced } from "./support/saves.js";
import { differences } from "./support/scenario.js";
import { watched } from "./support/watched.js";

const raise = (code) => {
  throw code;
};
const writeHalf = ([bytes, offset], proceed) => proceed(bytes.subarray(0, Math.ceil(bytes.length / 2)), offset);

function needsSpace(name, args, file) {
  if (name === "write") return args[1] + args[0].length > file.status().size;
  return ["createPrivate", "makePrivateFolder", "makeFolder"].includes(name) || (name === "open" && args[1].create);
}

/** Each is given how many calls have passed since the chosen one, and then the call. */
const faults = {
  io: (since, name, args, proceed) => (since === 0 ? raise("io") : proceed(...args)),
  "a disk that stays full": (since, name, args, proceed, file) =>
    needsSpace(name, args, file) ? raise("insufficient-space") : proceed(...args),
};
const writeFaults = {
  "a short write": (since, name, args, proceed) => (since === 0 ? writeHalf(args, proceed) : proceed(...args)),
  "a short write, then io": (since, name, args, proceed) =>
    since === 0 ? writeHalf(args, proceed) : since === 1 ? raise("io") : proceed(...args),
};

for (const [name, [tool, args, before, after]] of Object.entries(saves)) {
  test(name, async (t) => {
    const [old, saved] = [snapshot(scratch(before)), snapshot(scratch(after))];

    async function attempt(chosen, fault) {
      const workspace = scratch(before);
      const calls = [];
      const tools = watched(workspace, { tools: ["+apply_patch"] }, (call, values, proceed, target) => {
        const since = calls.length - chosen;
        calls.push({ call, on: typeof values[0] === "string" ? values[0].replace(workspace, ".") : "" });
        const go = (...values) => unsynced(call, values, proceed);
        return since < 0 ? go(...values) : fault(since, call, values, go, target);
      });
      const reply = await tools.call(tool, args);
      // A name that cannot be seen is taken to lie outside, so it keeps the old bytes.
      const isExcused = (difference) => reply.text.includes("other names") && difference.startsWith("twin:");
      const wrong = differences(reply.isError ? old : saved, snapshot(workspace)).filter((one) => !isExcused(one));
      if (reply.text.includes("trapped")) wrong.push("a trap");
      return { calls, reply, wrong };
    }

    const descriptors = openDescriptors();
    const { calls, reply, wrong } = await attempt(Infinity);
    assert.deepEqual([reply.isError, wrong], [false, []], reply.text);

    const problems = [];
    let refused = 0;
    for (const [chosen, { call, on }] of calls.entries()) {
      for (const [kind, fault] of Object.entries(call === "write" ? { ...faults, ...writeFaults } : faults)) {
        const { reply, wrong } = await attempt(chosen, fault);
        if (reply.isError) refused++;
        if (reply.isError && kind === "a short write") wrong.push("a short write is no failure");
        if (wrong.length > 0) problems.push(`${kind} at call ${chosen}, ${call}(${on}): ${reply.text} ${wrong.join("; ")}`);
      }
    }
    t.diagnostic(`${calls.length} calls, ${refused} refusals`);
    assert.ok(problems.length === 0, problems.join("\n"));
    assert.ok(refused > 0, "no fault had any effect");
    assert.equal(openDescriptors(), descriptors);
  });
}
