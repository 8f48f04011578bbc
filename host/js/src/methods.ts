// The typed methods: each checks its arguments, then calls the component's function of the same name.
import { flag, list, oneOf, optional, record, s64, text, u32 } from "./check.js";
import type { Guest } from "./guest.js";
import type { Methods } from "./types.js";

const matching = { replaceAll: optional(flag), wholeWord: optional(flag) };
const walking = { path: optional(text), limit: optional(u32), includeIgnored: optional(flag) };

const readOptions = record({ offset: optional(s64), limit: optional(u32), column: optional(u32) });
const editOptions = record({ ...matching, insertLine: optional(s64) });
const replacements = list(record({ path: text, oldText: text, newText: text, ...matching }));
const findOptions = record(walking);
const lsOptions = record({ limit: optional(u32) });
const grepOptions = record({
  ...walking,
  glob: optional(text),
  literal: optional(flag),
  ignoreCase: optional(flag),
  context: optional(u32),
  mode: optional(oneOf("content", "files", "count")),
});

export const methods = (guest: Guest): Methods => ({
  async read(path, options = {}) {
    const { offset, limit, column } = readOptions(options, "options");
    text(path, "path");
    const { image, ...page } = await guest.call((tools) => tools.read(path, offset, limit, column));
    return image ? { ...page, image } : page;
  },

  async write(path, content) {
    text(path, "path");
    text(content, "content");
    const written = await guest.call((tools) => tools.write(path, content));
    return { ...written, bytes: Number(written.bytes) };
  },

  async edit(path, oldText, newText, options = {}) {
    const { replaceAll, wholeWord, insertLine } = editOptions(options, "options");
    text(path, "path");
    text(oldText, "oldText");
    text(newText, "newText");
    const edited = await guest.call((tools) => tools.edit(path, oldText, newText, replaceAll, wholeWord, insertLine));
    return { ...edited, replacements: Number(edited.replacements), line: Number(edited.line) };
  },

  async multiEdit(edits) {
    const checked = replacements(edits, "edits");
    return guest.call((tools) => tools.multiEdit(checked));
  },

  async grep(pattern, options = {}) {
    const { path, glob, literal, ignoreCase, context, mode, limit, includeIgnored } = grepOptions(options, "options");
    text(pattern, "pattern");
    return guest.call((tools) => tools.grep(pattern, path, glob, literal, ignoreCase, context, mode, limit, includeIgnored));
  },

  async find(pattern, options = {}) {
    const { path, limit, includeIgnored } = findOptions(options, "options");
    text(pattern, "pattern");
    return guest.call((tools) => tools.find(pattern, path, limit, includeIgnored));
  },

  async ls(path, options = {}) {
    const { limit } = lsOptions(options, "options");
    optional(text)(path, "path");
    return guest.call((tools) => tools.ls(path, limit));
  },
});
