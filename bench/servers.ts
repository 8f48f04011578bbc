// Programs that answer a line with a line. The clock covers sending and receiving, and not this side's JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Session } from "./measure.js";

export const binary = process.env.DRAWKNIFE_BIN!;
export const drawknifeMcp = [binary, "mcp", "--workspace"];

export async function startLines(command: string[], cwd: string) {
  // The shell waits for a line and then becomes the program, so that Node's slow fork is no part of a start's time.
  const child = spawn("bash", ["-c", 'echo; read -r; exec "$@"', "bash", ...command], { cwd });
  let [chunks, said]: [Buffer[], string] = [[], ""];
  let deliver: (line: { bytes: Buffer[]; at: number }) => void;
  let abandon: (error: Error) => void;
  const closed = once(child, "close").then(() => abandon(new Error(`${command[0]} ended: ${said}`)));
  child.stderr.on("data", (chunk) => (said = (said + chunk).slice(-500)));
  child.stdin.on("error", (error) => abandon(error));
  child.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    if (chunk.at(-1) !== 10) return;
    deliver({ bytes: chunks, at: performance.now() });
    chunks = [];
  });
  const next = () => new Promise<Parameters<typeof deliver>[0]>((resolve, reject) => ([deliver, abandon] = [resolve, reject]));
  await next();
  const began = performance.now();
  child.stdin.write("\n");
  const processorMs = () => {
    const [user, system] = fs.readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1]!.split(" ").slice(11, 13);
    return 10 * (Number(user) + Number(system));
  };
  return {
    began,
    tell: (line: string) => child.stdin.write(`${line}\n`),
    async ask(line: string) {
      const [request, reply] = [Buffer.from(`${line}\n`), next()];
      const sent = performance.now();
      child.stdin.write(request);
      const { bytes, at } = await reply;
      return { ms: at - sent, answer: JSON.parse(Buffer.concat(bytes).toString()) };
    },
    processorMs,
    async settle() {
      for (let before; before !== (before = processorMs()); ) await setTimeout(300);
    },
    peakMegabytes: () => Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024,
    close: () => (child.kill(), closed),
  };
}

export async function startMcp(command: string[], cwd: string) {
  const lines = await startLines(command, cwd);
  let id = 0;
  const request = (method: string, params: object) => lines.ask(JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params }));
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "0" } });
  lines.tell(JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }));
  await request("tools/list", {});
  const call: Session["call"] = async (name, args) => {
    const { ms, answer } = await request("tools/call", { name, arguments: args });
    if (answer.error) throw new Error(answer.error.message);
    const parts: { text?: string; data: string; mimeType: string }[] = answer.result.content;
    return {
      ms,
      text: parts.map((part) => part.text ?? "").join(""),
      isError: answer.result.isError ?? false,
      image: parts.find((part) => part.data),
    };
  };
  return { ...lines, call };
}
