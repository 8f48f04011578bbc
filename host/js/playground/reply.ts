// A tool's reply, in which the places that it names can be opened.
import type { Reply } from "../src/browser.js";
import { element, visible } from "./dom.js";
import type { Files } from "./files.js";

interface Places {
  files: Files;
  /** The file that a bare line number means, until the reply names another. */
  path?: string;
  open(path: string, line?: number): void;
}

export function replyView({ text, isError, image }: Reply, places: Places): HTMLElement[] {
  const picture = image ? [element("img", { src: `data:${image.mimeType};base64,${image.data}`, alt: "The image in the reply" })] : [];
  return [element("pre", { className: isError ? "refused" : "done" }, ...linked(text, places)), ...picture];
}

/** A line starts with `path`, `path:7` or `path-7`, or with `7:` or `Line 7:` under a heading that names the file. */
function linked(text: string, { files, path, open }: Places): (Node | string)[] {
  return text.split(/(?<=\n)/).flatMap((line) => {
    const link = (length: number, file: string, number?: string) => {
      const onclick = (event: Event) => (event.preventDefault(), open(file, number ? Number(number) : undefined));
      return [element("a", { href: "#file", onclick }, line.slice(0, length)), ...visible(line.slice(length))];
    };
    for (const { 0: end, 1: number, index } of line.matchAll(/[:-](\d+)(?=[:-])|(?=:|$)/gm)) {
      const named = line.slice(0, index).replace(/^\/workspace\//, "");
      if (files.has(named)) return link(index + end.length, (path = named), number);
    }
    const bare = /^\s*(?:Line )?(\d+)(?:-\d+(?= )|(?=[:-]))/.exec(line);
    return bare && path && files.has(path) ? link(bare[0].length, path, bare[1]) : visible(line);
  });
}
