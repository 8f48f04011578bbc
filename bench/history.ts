// What history costs, over MCP: the same calls in a git repository with `--history off` and with it on.
import { execFileSync } from "node:child_process";
import type { Args } from "./cases.js";
import { source, tree } from "./inputs.js";
import { type Plan, header, median, repeat, row, workspaceOf } from "./measure.js";
import { drawknifeMcp, startMcp } from "./servers.js";

const names = [
  "the workspace's first command",
  "a later server's first command",
  "echo",
  "a command that changes a file",
  "edit 20 KB",
  "undo a command that removed 2,000 files",
  "peak memory, MB",
];

async function measure(folder: string, history: "on" | "off", budgetMs: number): Promise<(number | undefined)[]> {
  const start = () => startMcp([...drawknifeMcp, folder, "--history", history], folder);
  let server = await start();
  const timed = async (tool: string, args: Args) => {
    const { ms, text, isError } = await server.call(tool, args);
    if (isError || /cannot (be undone|bring back)/.test(text)) throw new Error(`${tool} replied: ${text}`);
    return ms;
  };
  const bash = (command: string) => timed("bash", { command, timeout: 100 });
  const usual = async (call: () => Promise<number>) => median(await repeat(budgetMs, call));
  try {
    const first = await bash("echo");
    await server.close();
    server = await start();
    const figures = [first, await bash("echo"), await usual(() => bash("echo")), await usual(() => bash("echo >> tree/planted.rare"))];
    figures.push(await usual(() => timed("edit", { path: "20 KB", old_text: "MARK_0", new_text: "MARK_0." })));
    figures.push(history === "on" ? await bash("rm -r tree/p0").then(() => timed("undo", {})) : undefined);
    return [...figures, server.peakMegabytes()];
  } finally {
    await server.close();
  }
}

export async function compareHistory({ chosen, budgetMs }: Plan): Promise<void> {
  for (const [count, meanBytes] of [[20_000, 6000], [200_000, 1000]] as const) {
    const title = `${count.toLocaleString("en")} files of ${meanBytes / 1000} KB`;
    if (!chosen(title)) continue;
    const { folder } = workspaceOf(() => ({ ...tree(count, meanBytes), "20 KB": source(20_000) }));
    const git = "git -c user.name=bench -c user.email=bench@example.com -c maintenance.auto=false -c core.bigFileThreshold=1 -c core.compression=1";
    // With that threshold git writes one pack, as a clone has.
    execFileSync("sh", ["-c", `git init -q && ${git} add -A && ${git} commit -qm first && sync -f .`], { cwd: folder });
    const [off, on] = [await measure(folder, "off", budgetMs), await measure(folder, "on", budgetMs)];
    header(`${title}: median, ms`, ["--history off", "history"]);
    names.forEach((name, at) => row(name, [off[at], on[at]]));
  }
}
