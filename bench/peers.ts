// drawknife beside four other tool sets, over MCP, and beside Pi's edit within Node.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { type Args, type Call, type Case, echo, edit, readSmall, readWindow, searches, write } from "./cases.js";
import { planted, tree } from "./inputs.js";
import { openNode } from "./interfaces.js";
import { type Plan, type Session, type Workspace, failed, floor, header, median, repeat, row, sample, workspaceOf } from "./measure.js";
import { piTools } from "./pi.js";
import { drawknifeMcp, startMcp } from "./servers.js";

const ROUNDS = 3;
const installed = process.env.DRAWKNIFE_PEERS;
const asList = ({ path, old_text, new_text }: Args) => ({ path, edits: [{ oldText: old_text, newText: new_text }] });

/** How to start each server, and how it spells one of drawknife's calls, if it has such a tool. */
const servers: Record<string, { command: string[]; spell(...call: Call): Call | undefined }> = {
  drawknife: { command: drawknifeMcp, spell: (...call) => call },
  reference: {
    command: [process.execPath, `${installed}/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`],
    spell(tool, args) {
      if (tool === "read" && !args.offset) return ["read_text_file", args];
      if (tool === "write") return ["write_file", args];
      if (tool === "edit") return ["edit_file", asList(args)];
      if (tool === "find") return ["search_files", { ...args, pattern: `**/${args.pattern}` }];
    },
  },
  "rust-fs": {
    command: [`${installed}/bin/rust-mcp-filesystem`, "--allow-write"],
    spell(tool, args) {
      if (tool === "read" && args.offset) return ["read_file_lines", { ...args, offset: Number(args.offset) - 1 }];
      if (tool === "grep") return ["search_files_content", { path: args.path, pattern: "*", query: args.pattern, is_regex: true }];
      return tool === "find" ? ["search_files", args] : servers.reference!.spell(tool, args);
    },
  },
  pi: {
    command: [process.execPath, fileURLToPath(new URL("pi-mcp.mjs", import.meta.url))],
    spell: (tool, args) => [tool, tool === "edit" ? asList(args) : args],
  },
  fff: {
    command: [process.execPath, fileURLToPath(new URL("fff-mcp.mjs", import.meta.url))],
    spell: (tool, args) => (tool === "grep" || tool === "find" ? [tool, args] : undefined),
  },
};

/** One row. The sessions take turns in rounds, so that a change in the machine's load falls on all alike. */
async function race(each: Case, sessions: Map<string, Session>, workspace: Workspace, budgetMs: number): Promise<void> {
  const times = new Map([...sessions.keys(), "floor"].map((name) => [name, [] as number[]]));
  for (let round = 0; round < (budgetMs ? ROUNDS : 1); round++) {
    for (const [name, session] of sessions) {
      const { spell } = servers[name]!;
      if (!spell(...each.call(0, ""))) continue;
      // Each words its reply to a change in its own way, so there the bytes on disk are the check.
      const call = (turn: number) => spell(...each.call(turn, ""))!;
      const spelt = { ...each, call, setUp: each.setUp && spell(...each.setUp), expect: each.changed ? "" : each.expect };
      const taken = await sample(session, spelt, workspace, budgetMs).catch((error) =>
        failed(`${name}, ${each.name}`, error, name === "drawknife"),
      );
      times.get(name)!.push(...taken);
    }
    times.get("floor")!.push(...(await floor(each, budgetMs)));
  }
  row(each.name, [...times.values()].map(median));
}

export async function comparePeers({ chosen, budgetMs }: Plan, realTree?: string): Promise<void> {
  const rows = [
    readSmall,
    readWindow,
    edit("20 KB"),
    edit("1 MB"),
    edit("9 MB"),
    edit("1 MB non-ASCII"),
    write("20 KB"),
    write("1 MB"),
    ...searches(realTree ? "the given tree" : "20,000 files", () => (realTree ? planted("tree") : tree(20_000, 6000))),
    echo,
  ].filter(({ name }) => chosen(name));
  const workspace = workspaceOf(
    () => Object.assign({}, ...[...new Set([readSmall, edit("1 MB"), ...rows].map(({ files }) => files))].map((make) => make())),
    (folder) => {
      // Outside a repository, fff skips some folders by name.
      execFileSync("git", ["init", "--quiet", "--template=", folder]);
      fs.mkdirSync(`${folder}/tree`, { recursive: true });
      // Without its ignore files, which only some of the servers obey.
      const filter = (file: string) => !/^\.(git|gitignore|ignore)$/.test(path.basename(file));
      if (realTree) fs.cpSync(realTree, `${folder}/tree`, { recursive: true, verbatimSymlinks: true, filter });
    },
  );
  const start = (name: string) => startMcp([...servers[name]!.command, workspace.folder], workspace.folder);
  const names = Object.keys(servers);

  header("Over MCP: median, ms", [...names, "floor"]);
  if (chosen("start to first read")) {
    const firstRead = async (name: string) => {
      const server = await start(name);
      const { text } = await server.call(...servers[name]!.spell(...readSmall.call(0, ""))!);
      const ms = performance.now() - server.began;
      await server.close();
      if (!text.includes("MARK_0")) throw new Error(`${name} failed its first read: ${text}`);
      return ms;
    };
    const figures = [];
    for (const name of names) figures.push(name === "fff" ? [] : await repeat(budgetMs * 6, () => firstRead(name)));
    row("start to first read", [...figures, []].map(median));
  }
  const running = new Map(await Promise.all(names.map(async (name) => [name, await start(name)] as const)));
  await Promise.all([...running.values()].map((server) => server.settle()));
  for (const each of rows) await race(each, running, workspace, budgetMs);
  row("peak memory over these rows, MB", [...[...running.values()].map((server) => server.peakMegabytes()), undefined]);
  for (const server of running.values()) await server.close();

  if (!chosen("edit 1 MB")) return;
  const tools = await piTools(workspace.folder);
  const pi: Session = {
    async call(tool, args) {
      const began = performance.now();
      const { content } = await tools[tool]!.execute("0", args);
      return { ms: performance.now() - began, text: content[0]?.text ?? "", isError: false };
    },
    close() {},
  };
  header("Within Node: median, ms", ["drawknife", "pi", "floor"]);
  await race(
    edit("1 MB"),
    new Map([
      ["drawknife", await openNode(workspace)],
      ["pi", pi],
    ]),
    workspace,
    budgetMs,
  );
}
