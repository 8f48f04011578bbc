// Times a case, checks what it did, and prints the figures.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Reply } from "../host/js/src/types.js";
import type { Call, Case } from "./cases.js";
import { type Files, lay } from "./inputs.js";

export interface Workspace {
  folder: string;
  files: Files;
}

export interface Session {
  call(...call: Call): Promise<Reply & { ms: number }>;
  /** Files that are not on the disk. */
  contents?(): Promise<Record<string, unknown>>;
  /** Waits until it has stopped working in the background. */
  settle?(): Promise<void>;
  close(): unknown;
}

export interface Plan {
  chosen(name: string): boolean;
  /** How long to go on repeating one figure. At 0 it is timed once. */
  budgetMs: number;
}

/** scripts/bench makes this folder, and removes it. */
export const scratch = process.env.BENCH_SCRATCH!;
let current: (Workspace & { make: () => Files }) | undefined;

/** A folder of these files, synced so that no writeback competes with a timed save. It replaces the last one. */
export function workspaceOf(make: () => Files, add?: (folder: string) => void): Workspace {
  if (current?.make === make) return current;
  current = { folder: path.join(scratch, "workspace"), files: make(), make };
  fs.rmSync(current.folder, { recursive: true, force: true });
  fs.mkdirSync(current.folder);
  lay(current.folder, current.files);
  add?.(current.folder);
  execFileSync("sync", ["-f", scratch]);
  return current;
}

/** Runs `turn` an even number of times, so that files end as they began. The first only warms up. */
export async function repeat(budgetMs: number, turn: (index: number) => number | Promise<number>): Promise<number[]> {
  await turn(0);
  const began = performance.now();
  const times = [await turn(1)];
  // A slow case gets more time, for three samples.
  while (times.length < 500 && performance.now() - began < budgetMs * (times.length < 3 ? 5 : 1)) {
    times.push(await turn(times.length + 1), await turn(times.length + 2));
  }
  return times;
}

/** The times of a case. It throws at a wrong reply, or at wrong bytes after the first change and the first undo. */
export async function sample(session: Session, each: Case, { folder, files }: Workspace, budgetMs: number): Promise<number[]> {
  const changed = each.changed?.() ?? {};
  const image = each.image && files[each.image]!.toString("base64");
  const setUp = each.setUp ? (await session.call(...each.setUp)).text : "";
  const turn = async (index: number) => {
    if (each.indexed && index === 1) await session.settle?.();
    const first = each.first ? (await session.call(...each.first)).text : setUp;
    const reply = await session.call(...each.call(index % 2, first));
    const holds = typeof each.expect === "string" ? reply.text.includes(each.expect) : each.expect.test(reply.text);
    if (!holds || reply.isError !== (each.refused ?? false) || reply.image?.data !== image) {
      throw new Error(`wrong reply ${JSON.stringify(reply.text.slice(0, 300))}`);
    }
    if (each.changed && index < 2) {
      const held = await session.contents?.();
      for (const name of Object.keys(changed)) {
        const content = held ? held[name] : fs.readFileSync(path.join(folder, name), "utf8");
        if (content !== (index ? files : changed)[name]) throw new Error(`wrong bytes in ${name}`);
      }
    }
    return reply.ms;
  };
  return repeat(budgetMs, turn).catch((error: unknown) => {
    lay(folder, Object.fromEntries(Object.keys(changed).map((name) => [name, files[name]!])));
    throw error;
  });
}

/** What saving a case's files safely costs with no tool at all: stage, sync and rename, one after another. */
export async function floor(each: Case, budgetMs: number): Promise<number[]> {
  if (!each.changed) return [];
  const contents = Object.values(each.changed()).map((content) => Buffer.from(content));
  const staged = path.join(scratch, "staged");
  return repeat(budgetMs, () => {
    const began = performance.now();
    for (const [index, content] of contents.entries()) {
      const file = fs.openSync(staged, "wx");
      fs.writeFileSync(file, content);
      fs.fdatasyncSync(file);
      fs.closeSync(file);
      fs.renameSync(staged, `${staged}-${index}`);
    }
    return performance.now() - began;
  });
}

/** Says what went wrong and gives no figure. Unless a peer is at fault, the run then ends with exit code 1. */
export function failed(where: string, error: unknown, ours = true): number[] {
  console.error(`${where}: ${error instanceof Error ? error.message : error}`);
  if (ours) process.exitCode = 1;
  return [NaN];
}

export const median = (values: number[]) => (values.some(Number.isNaN) ? NaN : values.toSorted((a, b) => a - b)[values.length >> 1]);

export function row(name: string, figures: (number | undefined)[]): void {
  const show = (value?: number) =>
    value === undefined ? "-" : Number.isNaN(value) ? "failed" : value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
  console.log(`| ${name.padEnd(40)} | ${figures.map((value) => show(value).padStart(9)).join(" | ")} |`);
}

export function header(title: string, columns: string[]): void {
  console.log(`\n| ${title.padEnd(40)} | ${columns.map((name) => name.padStart(9)).join(" | ")} |`);
  console.log(`|${"-".repeat(42)}|${"----------:|".repeat(columns.length)}`);
}
