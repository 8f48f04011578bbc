// The object that `open` gives, over any Filesystem.
import { flag, list, oneOf, optional, record, text, u32 } from "./check.js";
import type { Filesystem } from "./filesystem.js";
import type { Settings } from "./generated/interfaces/drawknife-tools-agent.js";
import { Guest, type Cores } from "./guest.js";
import { methods } from "./methods.js";
import { Refusal } from "./refusal.js";
import { commandIn, runShell } from "./shell.js";
import type { Options, Reply, Shell, Tools } from "./types.js";

const checkOptions = record({
  readOnly: optional(flag),
  dialect: optional(text),
  tools: optional(list(text)),
  maxOutputBytes: optional(u32),
  maxFileBytes: optional(u32),
  showSecrets: optional(flag),
  home: optional(text),
  shell: optional((value, name) => {
    if (typeof value !== "function") throw new Refusal(`[${name} must be a function that runs a command]`);
    return value as Shell;
  }),
});

/** `JSON.stringify` escapes a lone surrogate, which leaves it for the component to refuse. */
function toJson(args: unknown): string {
  if (typeof args === "string") return text(args, "the argument text");
  try {
    return JSON.stringify(args ?? {}) ?? "null";
  } catch {
    throw new Refusal("[the arguments cannot be written as JSON; send plain values]");
  }
}

/** What only a disk has: other spellings of its roots, roots that may only be read, and hidden paths. */
type Layout = Partial<Pick<Settings, "aliases" | "allowRead" | "hidden" | "unhidden">>;

export function createTools(cores: Cores, fs: Filesystem, options: Options, layout: Layout = {}): Tools {
  const { shell, readOnly = false, showSecrets = false, tools = [], ...rest } = checkOptions(options, "options");
  const guest = new Guest(cores, fs, {
    ...rest,
    readOnly,
    tools,
    aliases: [],
    hidden: [],
    unhidden: [],
    ...layout,
    shell: shell ? "foreground" : "none",
    atomic: false,
    conversation: true,
    showSecrets,
  });
  const { maxOutputBytes } = guest.offer;
  const shellTools = guest.offer.tools.filter(({ kind }) => kind === "bash").map(({ name }) => name);

  async function call(name: string, json: string): Promise<Reply> {
    if (shell && shellTools.includes(name)) {
      const { answer, cwd, timeoutMs, ...asked } = await guest.call(({ agent }) => agent.decodeBash(name, json));
      if (answer) return { text: answer, isError: false };
      const notice = guest.run(({ agent }) => agent.recover());
      const ran = runShell(shell, commandIn(json), { cwd, timeoutMs, maxOutputBytes: asked.maxOutputBytes ?? maxOutputBytes });
      return notice ? ran.then((reply) => ({ ...reply, text: `${notice}\n${reply.text}` })) : ran;
    }
    const { image, ...reply } = await guest.call(({ agent }) => agent.call(name, json));
    return image ? { ...reply, image } : reply;
  }

  return {
    ...methods(guest),

    async call(name, args) {
      try {
        return await call(text(name, "the tool's name"), toJson(args));
      } catch (error) {
        if (error instanceof Refusal) return { text: error.message, isError: true };
        throw error;
      }
    },

    definitions(format) {
      const checked = oneOf("mcp", "anthropic", "openai", "openai-responses")(format ?? "mcp", "format");
      return JSON.parse(guest.run(({ agent }) => agent.definitions(checked)));
    },

    preview(name, args) {
      text(name, "the tool's name");
      const json = toJson(args);
      return guest.run(({ agent }) => agent.preview(name, json));
    },
  };
}
