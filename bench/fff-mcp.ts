// fff, a library that searches from an index. It watches only the tree, and answers once the index is whole.
import { pathToFileURL } from "node:url";
import type { Args } from "./cases.js";
import { type Tool, serve } from "./serve-mcp.js";

type Found = { value: { items: { relativePath: string; lineNumber?: number; lineContent?: string }[] } };

const { FileFinder } = await import(pathToFileURL(`${process.env.DRAWKNIFE_PEERS}/fff/node_modules/@ff-labs/fff-node/dist/index.js`).href);
const index = FileFinder.create({ basePath: `${process.argv[2]}/tree`, aiMode: true }).value;
await index.waitForIndexReady(120_000);

const tool = (search: (pattern: string) => Found): Tool => ({
  async execute(_, { pattern }: Args) {
    const lines = search(String(pattern)).value.items.map((hit) => [hit.relativePath, hit.lineNumber, hit.lineContent].filter(Boolean).join(":"));
    return { content: [{ text: lines.join("\n") }] };
  },
});

await serve({
  // A word goes as plain text, which is its fastest mode.
  grep: tool((pattern) => index.grep(pattern, { mode: /\W/.test(pattern) ? "regex" : "plain", smartCase: false, pageSize: 100 })),
  find: tool((pattern) => index.glob(`**/${pattern}`, { pageSize: 1000 })),
});
