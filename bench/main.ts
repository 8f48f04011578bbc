// The command line. scripts/bench first runs it with --needs, to learn what to build.
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { compareHistory } from "./history.js";
import { compareIndex } from "./indexed.js";
import { compareInterfaces, interfaces } from "./interfaces.js";
import { comparePeers } from "./peers.js";
import { compareSizes } from "./scale.js";

const all = Object.keys(interfaces);
const usage = `scripts/bench [--only INTERFACES]   every tool and dialect through ${all.join(",")}
scripts/bench peers [--tree DIR]    beside four other tool sets; --tree searches a copy of DIR
scripts/bench scale                 time and memory at a usual size and at ten times that
scripts/bench index                 searches with the index and without, and what it costs
scripts/bench history               commands and edits with history and without

  -k WORDS   only the rows whose name holds all of these words
  --once     time each figure once, to check the replies quickly

It prints Markdown, and exits with 1 if drawknife gave a wrong reply.
  DRAWKNIFE_BIN        a ready binary, with examples/bench beside it for the Rust API
  DRAWKNIFE_WASMTIME   a wasmtime CLI, in place of the unoptimised one that the tests install
  DRAWKNIFE_PEERS      where the peers are installed; by default in the user's cache folder
  TMPDIR               where the inputs go; /var/tmp by default, since /tmp may be in memory`;

function options() {
  try {
    const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { k: text, only: text, tree: text, once: flag, needs: flag, help: { ...flag, short: "h" } },
    });
    const [mode, only] = [positionals.join(" "), values.only?.toLowerCase().split(",") ?? all];
    if (!["", "peers", "scale", "index", "history"].includes(mode)) throw new Error(`There is no benchmark named "${mode}".`);
    if (!only.every((name) => all.includes(name))) throw new Error(`--only takes some of ${all.join(",")}.`);
    if ((values.only && mode) || (values.tree && mode !== "peers")) throw new Error("That option is for another benchmark.");
    return { ...values, mode, only };
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${usage}`);
    process.exit(2);
  }
}

const { mode, only, k = "", tree, once, needs, help } = options();
if (help) {
  console.error(usage);
} else if (needs) {
  console.log((mode === "peers" ? ["peers", "node"] : mode ? ["mcp"] : only).join(" "));
} else {
  let matched = false;
  const chosen = (name: string) => {
    const holds = k
      .toLowerCase()
      .split(" ")
      .every((word) => name.toLowerCase().includes(word));
    matched ||= holds;
    return holds;
  };
  const plan = { chosen, budgetMs: once ? 0 : mode ? 250 : 120 };
  console.log(`${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${os.type()} ${os.release()}, Node ${process.version}`);
  if (mode === "peers") await comparePeers(plan, tree && path.resolve(process.env.BENCH_CALLER!, tree));
  else if (mode === "scale") await compareSizes(plan);
  else if (mode === "index") await compareIndex(plan);
  else if (mode === "history") await compareHistory(plan);
  else await compareInterfaces(plan, only);
  if (!matched) {
    console.error(`No row's name holds all of: ${k}`);
    process.exitCode = 2;
  }
}
