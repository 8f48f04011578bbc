// Hands a command to the caller's function, and holds its answer to the rules of a reply.
import { Refusal } from "./refusal.js";
import type { Reply, Shell, ShellOptions } from "./types.js";

// Some clients cut a reply that has more lines, or an error that has more bytes.
const maxLines = 1999;
const maxErrorBytes = 9000;

/**
 * The argument named `command` or `cmd`, in any case and with any `_` or `-`, which is how the component reads names.
 * It comes from the caller's own text: nothing that the component returns is ever run.
 */
export function commandIn(json: string): string {
  const named = Object.entries(JSON.parse(json.trim())).filter(([name]) => /^(command|cmd)$/i.test(name.replace(/[_-]/g, "")));
  const [command, other] = new Set(named.map(([, value]) => value).filter((value) => typeof value === "string"));
  if (command === undefined || other !== undefined) throw new Refusal("[command is required, once, as a string]");
  return command;
}

/** `end` is called once the command has ended, and gives notes for the reply. */
export async function runShell(shell: Shell, command: string, options: ShellOptions, end: () => string[]): Promise<Reply> {
  const reply = (text: string, isError: boolean) => {
    const noted = end().reduce((all, note) => `${all}${/[^\n]$/.test(all) ? "\n" : ""}${note}`, text);
    return { text: fit(noted, Math.min(options.maxOutputBytes, isError ? maxErrorBytes : Infinity)), isError };
  };
  try {
    const result = await shell(command, options);
    if (typeof result === "string") return reply(result, false);
    if (typeof result?.text === "string") return reply(result.text, Boolean(result.isError));
    throw new TypeError("the shell function must return a string or { text, isError }");
  } catch (error) {
    return reply(`[the command failed: ${error instanceof Error ? error.message : String(error)}]`, true);
  }
}

/** Keeps both ends of a long text, cutting between characters. */
function fit(text: string, budget: number): string {
  const bytes = new TextEncoder().encode(text);
  const lines = text.split("\n");
  if (bytes.length <= budget && lines.length <= maxLines) return text.trim() ? text.toWellFormed() : "[no output]";
  const roomForNote = 50;
  const size = (end: string[]) => Math.min(new TextEncoder().encode(end.join("\n")).length, (budget - roomForNote) >> 1);
  let head = size(lines.slice(0, maxLines >> 1));
  let tail = bytes.length - size(lines.slice(-(maxLines >> 1)));
  const insideCharacter = (at: number) => (bytes[at]! & 0xc0) === 0x80;
  while (insideCharacter(head)) head--;
  while (insideCharacter(tail)) tail++;
  const part = (start: number, end?: number) => new TextDecoder().decode(bytes.subarray(start, end));
  return `${part(0, head)}\n[${tail - head} bytes omitted]\n${part(tail)}`;
}
