// A file, and the difference between two versions of one, as numbered lines.
import { diffWordsWithSpace, structuredPatch, type StructuredPatchHunk } from "diff";
import type { Content } from "../src/browser.js";
import { button, element, hint, span, visible } from "./dom.js";
import { download } from "./files.js";

const MOST_LINES = 2000;

const row = (kind: string, numbers: (number | "")[], ...text: (Node | string)[]) =>
  element("div", { className: `row ${kind}` }, ...numbers.map((number) => span("number", String(number))), span("text", ...text));

const card = (path: string, notes: Node[], body: Node[]) =>
  element("article", {}, element("h3", {}, span("label", path), ...notes), element("div", { className: "code" }, ...body));

const leftOut = (count: number) => (count > 0 ? [hint(`${count} more lines`)] : []);

/** A long file is shown around `found`, a line to point out. */
export function fileView(path: string, content: Content, found = 0): HTMLElement {
  const save = [button(() => download(path, content), false, "Download")];
  if (typeof content !== "string") return card(path, save, [hint(`${content.length} bytes that are not UTF-8 text`)]);
  if (content === "") return card(path, save, [hint("An empty file")]);
  const lines = content.split(/(?<=\n)/);
  const first = Math.max(0, Math.min(found - MOST_LINES / 2, lines.length - MOST_LINES));
  // One run of text with its own line breaks, so that a copy is true to the file.
  const shown = lines.slice(first, first + MOST_LINES).map((text, index) => {
    const line = span(first + index + 1 === found ? "line found" : "line", ...visible(text));
    line.dataset.number = String(first + index + 1);
    return line;
  });
  return card(path, save, [...leftOut(first), element("pre", {}, ...shown), ...leftOut(lines.length - first - MOST_LINES)]);
}

/** An absent version is a file that did not exist. */
export function diffView(path: string, before?: Content, after?: Content): HTMLElement {
  const state = before === undefined ? [span("note", "new")] : after === undefined ? [span("note", "deleted")] : [];
  const [old, now] = [before ?? "", after ?? ""];
  if (typeof old !== "string" || typeof now !== "string") return card(path, state, [hint("The bytes changed")]);
  const patch = structuredPatch("", "", old, now, "", "", { context: 2, timeout: 1000 });
  if (!patch) return card(path, state, [hint("Too many differences to show")]);
  const count = (sign: string) => patch.hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
  const rows = patch.hunks.flatMap((hunk, index) => [...(index > 0 ? [row("gap", ["", ""], "⋯")] : []), ...hunkRows(hunk)]);
  const notes = [...state, span("plus", `+${count("+")}`), span("minus", `−${count("-")}`)];
  return card(path, notes, [...rows.slice(0, MOST_LINES), ...leftOut(rows.length - MOST_LINES)]);
}

function hunkRows({ lines, oldStart, newStart }: StructuredPatchHunk): HTMLElement[] {
  // A run of removed lines and the added ones after it are paired in order, to mark the words that differ.
  const partners = new Map<number, number>();
  for (const { 1: removed = "", 2: added = "", index } of lines.map((line) => line[0]).join("").matchAll(/(-+)(\++)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) partners.set(at, at + removed.length).set(at + removed.length, at);
  }
  return lines.map((line, index) => {
    const text = marked(line.slice(1), lines[partners.get(index) ?? -1]?.slice(1));
    if (line[0] === "-") return row("removed", [oldStart++, ""], ...text);
    if (line[0] === "+") return row("added", ["", newStart++], ...text);
    return line[0] === " " ? row("", [oldStart++, newStart++], ...text) : row("gap", ["", ""], line.slice(2));
  });
}

function marked(text: string, partner?: string): (Node | string)[] {
  const words = partner === undefined ? undefined : diffWordsWithSpace(partner, text, { maxEditLength: 50 });
  if (!words) return visible(text);
  return words.flatMap(({ value, added, removed }) => (removed ? [] : added ? [element("mark", {}, ...visible(value))] : visible(value)));
}
