// How long a lease is waited for and kept, on clocks that the test moves.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { Disk } from "../../host/js/dist/disk/disk.js";
import { scratch, textOf } from "./support/disk.js";
import { swap, WORK } from "./support/saves.js";
import { watched } from "./support/watched.js";

const edit = ["edit", swap("f", "1", "2")];
const read = ["read", { path: "f" }];

/** Makes a call beside a lease that was last renewed `age` ms ago by a clock that stands still. Only sleeping passes time. */
async function beside(t, [tool, args], { age = 0, isRunning, whileAsleep = () => {} }) {
  t.mock.method(performance, "now", () => 0);
  const workspace = scratch({ f: "1", [`${WORK}/other.1.lease`]: "" });
  const lease = `${workspace}/${WORK}/other.1.lease`;
  fs.utimesSync(lease, 1000, 1000);
  let [slept, pauses] = [0, 0];
  const disk = Object.assign(new Disk([workspace]), {
    now: () => 1_000_000 + age,
    sleep: (ms) => ((slept += ms), whileAsleep(lease, ++pauses)),
    isRunning: () => isRunning,
  });
  const { text } = await watched(workspace, {}, (_, values, proceed) => proceed(...values), disk).call(tool, args);
  return { text, seconds: Math.floor(slept / 1000), content: textOf(workspace, "f"), isHeld: fs.existsSync(lease) };
}

const renewing = (lease, pauses) => pauses % 40 === 0 && fs.truncateSync(lease, pauses);

for (const [name, call, lease, seconds, isHeld] of [
  ["a dead holder's lease is taken over at once", edit, { isRunning: false }, 0, false],
  ["an unknown holder's is taken over once it is 3 s old", edit, { age: 3001 }, 0, false],
  ["one from the future is taken over once it has been watched for 3 s", edit, { age: -60_000 }, 3, false],
  ["one that its holder renews is waited for, for 8 s", edit, { whileAsleep: renewing }, 8, true],
  ["a running holder keeps its lease for 3 minutes", edit, { isRunning: true, age: 179_000 }, 8, true],
  ["and no longer", edit, { isRunning: true, age: 180_001 }, 0, false],
  ["a read does not wait for a running holder", read, { isRunning: true, age: 10_000 }, 0, true],
  ["a read waits for an unknown holder until it shows life", read, { whileAsleep: renewing }, 0, true],
  ["or until its lease is stale", read, {}, 3, false],
]) {
  test(name, async (t) => {
    const { text, ...found } = await beside(t, call, lease);
    assert.deepEqual(found, { seconds, isHeld, content: call === edit && !isHeld ? "2" : "1" });
    assert.equal(/busy/.test(text), call === edit && isHeld, text);
  });
}

test("a slow call never goes long without renewing its lease", async (t) => {
  const names = [..."abcdefgh"];
  const workspace = scratch(Object.fromEntries(names.map((name) => [`${name}/f`, "1"])));
  let [now, renewed, longest] = [performance.now(), undefined, 0];
  t.mock.method(performance, "now", () => now);
  const tools = watched(workspace, {}, (call, values, proceed) => {
    if (/^(sync|rename|link|createPrivate|makePrivateFolder|checkWritable)/.test(call)) now += 300;
    longest = Math.max(longest, now - (renewed ?? now));
    if (call === "resize" || (call === "makePrivateFolder" && !renewed)) renewed = now;
    return proceed(...values);
  });
  const { text, isError } = await tools.call("multi_edit", { edits: names.map((name) => swap(`${name}/f`, "1", "2")) });
  assert.ok(!isError, text);
  assert.ok(longest > 1000 && longest < 3000, `${longest} ms`);
});
