// The least MCP server that can put a library's tools beside the others. It answers one request at a time.
import { createInterface } from "node:readline";
import type { Args } from "./cases.js";

export interface Tool {
  description?: string;
  parameters?: object;
  execute(id: string, args: Args): Promise<{ content: { text?: string }[] }>;
}

export async function serve(tools: Record<string, Tool>): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const send = (outcome: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...outcome })}\n`);
    if (method === "initialize") {
      send({ result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "peer", version: "0" } } });
    } else if (method === "tools/list") {
      send({ result: { tools: Object.entries(tools).map(([name, { description, parameters }]) => ({ name, description, inputSchema: parameters })) } });
    } else if (method === "tools/call") {
      await tools[params.name]!.execute(String(id), params.arguments).then(
        ({ content }) => send({ result: { content } }),
        (error) => send({ error: { code: -32603, message: String(error) } }),
      );
    }
  }
}
