// What the index costs and buys, over MCP: the same calls on a server that scans and on one that has its index.
import fs from "node:fs";
import type { Args } from "./cases.js";
import { NEEDLE, tree } from "./inputs.js";
import { type Plan, header, median, repeat, row, workspaceOf } from "./measure.js";
import { drawknifeMcp, startMcp } from "./servers.js";

const calls: [string, string, Args][] = [
  ["grep a word", "grep", { pattern: NEEDLE }],
  ["grep a word in any case", "grep", { pattern: NEEDLE.toLowerCase(), ignore_case: true }],
  ["grep any of three words", "grep", { pattern: `zebra_x|giraffe_y|${NEEDLE}` }],
  ["find a name", "find", { pattern: "planted.rare" }],
];

async function measure(folder: string, index: "on" | "off", budgetMs: number): Promise<number[]> {
  const server = await startMcp([...drawknifeMcp, folder, "--index", index], folder);
  const timed = async (tool: string, args: Args) => {
    const { ms, text } = await server.call(tool, args);
    if (!text.includes("planted.rare")) throw new Error(`${tool} replied: ${text}`);
    return ms;
  };
  try {
    const figures = [await timed("grep", { pattern: NEEDLE })];
    const before = server.processorMs();
    await server.settle();
    figures.push(server.processorMs() - before);
    for (const [, tool, args] of calls) figures.push(median(await repeat(budgetMs, () => timed(tool, args)))!);
    const afterChange = () => {
      fs.appendFileSync(`${folder}/tree/planted.rare`, "\n");
      return timed("grep", { pattern: NEEDLE });
    };
    return [...figures, median(await repeat(budgetMs, afterChange))!, server.peakMegabytes()];
  } finally {
    await server.close();
  }
}

export async function compareIndex({ chosen, budgetMs }: Plan): Promise<void> {
  const names = ["the first grep", "building the index", ...calls.map(([name]) => name), "grep just after a change", "peak memory, MB"];
  for (const count of [20_000, 200_000]) {
    const title = `${count.toLocaleString("en")} files`;
    if (!chosen(title)) continue;
    const { folder } = workspaceOf(() => tree(count, 1000));
    const [off, on] = [await measure(folder, "off", budgetMs), await measure(folder, "on", budgetMs)];
    header(`${title}: median, ms`, ["--index off", "index"]);
    names.forEach((name, at) => row(name, [off[at], on[at]]));
  }
}
