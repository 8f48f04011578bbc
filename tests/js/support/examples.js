import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { repo } from "./disk.js";

/** The text under a heading of a Markdown page. */
export function section(page, heading) {
  const sections = fs.readFileSync(path.join(repo, page), "utf8").split(/^#+ /m);
  return sections.find((text) => text.startsWith(`${heading}\n`));
}

/** The first block of `language` under a heading of a Markdown page. */
export function example(page, heading, language = "js") {
  const code = section(page, heading)?.match(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms"))?.[1];
  assert.ok(code, `${page} has no ${language} example under "${heading}"`);
  return code;
}
