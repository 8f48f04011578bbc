// The tools in a process of their own, to be killed: as much of an MCP server as kills.test.js needs.
import { createInterface } from "node:readline";
import { open } from "drawknife";

const tools = await open({ workspace: process.argv.at(-1) });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  const { text, isError } = params.name ? await tools.call(params.name, params.arguments) : {};
  console.log(JSON.stringify({ id, result: { content: [{ text }], isError } }));
}
