import path from "node:path";
import test from "node:test";
import { open } from "drawknife";
import { eachScenario } from "./support/cases.js";
import { lay, scratch, snapshot } from "./support/disk.js";
import { optionsOf, run, runInMemory } from "./support/scenario.js";

async function runOnDisk(template) {
  const workspace = scratch();
  const scenario = JSON.parse(JSON.stringify(template).replaceAll("{root}", path.dirname(workspace)));
  lay(workspace, scenario.files ?? {});
  const { workspace: others = [], ...options } = optionsOf(scenario);
  const first = path.join(workspace, scenario.via ?? "");
  const tools = await open({ ...options, workspace: [first, ...others], home: scenario.env?.HOME ?? scratch() });
  await run(scenario, { tools, put: (files) => lay(workspace, files), snapshot: () => snapshot(workspace) });
}

test("scenarios on Node, on disk", (t) => eachScenario(t, ["shell"], runOnDisk));
test("scenarios on Node, in memory", (t) => eachScenario(t, ["shell", "disk"], (scenario) => runInMemory(open, scenario)));
