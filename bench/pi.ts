// Pi's tools, which are a library.
import { pathToFileURL } from "node:url";
import type { Tool } from "./serve-mcp.js";

export async function piTools(workspace: string): Promise<Record<string, Tool>> {
  const peers = process.env.DRAWKNIFE_PEERS;
  // Pi must use the installed rg and fd, download nothing, and leave the user's own settings alone.
  Object.assign(process.env, { PI_OFFLINE: "1", PI_CODING_AGENT_DIR: `${peers}/pi-home` });
  const { createTool } = await import(pathToFileURL(`${peers}/node_modules/@earendil-works/pi-coding-agent/dist/core/tools/index.js`).href);
  return Object.fromEntries(["read", "write", "edit", "grep", "find", "bash"].map((name) => [name, createTool(name, workspace)]));
}
