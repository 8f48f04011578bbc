// Every case through every way of calling the tools.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Reply, Tools } from "../host/js/src/types.js";
import { startBrowser } from "./browser.js";
import { type Need, cases } from "./cases.js";
import { type Plan, type Session, type Workspace, failed, floor, header, median, row, sample, workspaceOf } from "./measure.js";
import { binary, drawknifeMcp, startLines, startMcp } from "./servers.js";

interface Interface {
  /** What the clock covers. */
  times: string;
  /** The only ground for leaving a case out. */
  lacks: Need[];
  open(workspace: Workspace, dialect?: string): Session | Promise<Session>;
}

const flags = (dialect?: string) => (dialect ? ["--dialect", dialect] : []);
const fromJson = ({ text, is_error, image }: Reply & { is_error: boolean }): Reply => ({
  text,
  isError: is_error,
  image: image ?? undefined,
});

/** A process for each call. Bash holds the clock, because a fork of Node costs more than most calls. */
const oneShot =
  (command: (tool: string) => string[]): Interface["open"] =>
  ({ folder }, dialect) => ({
    async call(tool, args) {
      const timed = 'began=${EPOCHREALTIME/[.,]}; "$@"; echo $((${EPOCHREALTIME/[.,]} - began)) >&3';
      const { stdout, stderr, output } = spawnSync("bash", ["-c", timed, "bash", ...command(tool), "--json", ...flags(dialect)], {
        cwd: folder,
        input: JSON.stringify(args),
        encoding: "utf8",
        maxBuffer: Infinity,
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      });
      if (!stdout) throw new Error(stderr);
      return { ...fromJson(JSON.parse(stdout)), ms: Number(output[3]) / 1000 };
    },
    close() {},
  });

export async function openNode({ folder }: Workspace, dialect?: string): Promise<Session> {
  const { open } = await import(pathToFileURL("host/js/dist/node.js").href);
  const tools: Tools = await open({ workspace: folder, dialect });
  return {
    async call(tool, args) {
      const [json, began] = [JSON.stringify(args), performance.now()];
      return { ...(await tools.call(tool, json)), ms: performance.now() - began };
    },
    close() {},
  };
}

const closers: (() => unknown)[] = [];
let browser: ReturnType<typeof startBrowser> | undefined;

export const interfaces: Record<string, Interface> = {
  rust: {
    times: "`Tools::call`",
    lacks: [],
    async open({ folder }, dialect) {
      const lines = await startLines([path.join(binary, "../examples/bench"), folder, ...(dialect ? [dialect] : [])], folder);
      const call: Session["call"] = async (tool, args) => {
        const { answer } = await lines.ask(`${tool} ${JSON.stringify(args)}`);
        return { ...fromJson(answer.reply), ms: answer.ms };
      };
      return { ...lines, call };
    },
  },
  cli: { times: "a whole `drawknife call` process", lacks: ["jobs"], open: oneShot((tool) => [binary, "call", tool]) },
  mcp: {
    times: "a round trip over stdio",
    lacks: [],
    open: ({ folder }, dialect) => startMcp([...drawknifeMcp, folder, ...flags(dialect)], folder),
  },
  wasmtime: {
    times:
      "a whole `wasmtime run` process on the precompiled component, saving in place; the CLI is an unoptimised build unless DRAWKNIFE_WASMTIME names another",
    lacks: ["shell", "jobs", "history", "parsers"],
    open: oneShot((tool) => [
      process.env.DRAWKNIFE_WASMTIME!,
      "run",
      "--allow-precompiled",
      "--dir",
      ".",
      process.env.BENCH_COMPILED!,
      tool,
    ]),
  },
  node: { times: "`tools.call` on disk", lacks: ["shell", "jobs"], open: openNode },
  browser: {
    times: "`tools.call` in Chromium, on files in memory",
    lacks: ["disk", "shell", "jobs"],
    open: async (workspace, dialect) => (await (browser ??= startBrowser((close) => closers.push(close))))(workspace, dialect),
  },
};

export async function compareInterfaces({ chosen, budgetMs }: Plan, names: string[]): Promise<void> {
  header("Median, ms", [...names, "floor"]);
  for (const each of cases.filter(({ name }) => chosen(name))) {
    const workspace = workspaceOf(each.files);
    const figures = [];
    for (const name of names) {
      const { lacks, open } = interfaces[name]!;
      const run = async () => {
        const session = await open(workspace, each.dialect);
        return sample(session, each, workspace, budgetMs).finally(session.close);
      };
      figures.push(each.needs && lacks.includes(each.needs) ? [] : await run().catch((error) => failed(`${name}, ${each.name}`, error)));
    }
    row(each.name, [...figures, await floor(each, budgetMs / 2)].map(median));
  }
  for (const close of closers) await close();
  console.log();
  for (const name of names) {
    const { times, lacks } = interfaces[name]!;
    console.log(`- ${name}: ${times}.${lacks.length ? ` It leaves out cases that need: ${lacks.join(", ")}.` : ""}`);
  }
  console.log("- floor: staging, syncing and renaming the same bytes, one file after another.");
}
