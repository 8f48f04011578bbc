// The object that `open` gives, over any Filesystem.
import { flag, list, oneOf, optional, record, text, u32 } from "./check.js";
import type { Filesystem, Store } from "./filesystem.js";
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
  history: optional(flag),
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

/** A failure of history does not stop a command. */
function unlessTrapped<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** What only a disk has: other spellings of its roots, roots that may only be read, and hidden paths. */
type Layout = Partial<Pick<Settings, "aliases" | "allowRead" | "hidden" | "unhidden">>;

export function createTools(cores: Cores, fs: Filesystem, options: Options, store?: Store, layout: Layout = {}): Tools {
  const { shell, readOnly = false, history = true, showSecrets = false, tools = [], ...rest } = checkOptions(options, "options");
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
  }, history && !readOnly ? store : undefined);
  const { maxOutputBytes } = guest.offer;
  const shellTools = guest.offer.tools.filter(({ kind }) => kind === "bash").map(({ name }) => name);
  let commands = 0;

  async function call(name: string, json: string): Promise<Reply> {
    if (shell && shellTools.includes(name)) {
      const { answer, cwd, timeoutMs, ...asked } = await guest.call(({ agent }) => agent.decodeBash(name, json));
      if (answer) return { text: answer, isError: false };
      const notice = guest.run(({ agent }) => agent.recover());
      const [command, number] = [commandIn(json), ++commands];
      unlessTrapped(() => guest.run(({ history }) => history.beginCommand(number, name, command)));
      // After a trap, the new instance says that it lost sight of the command.
      const end = () => guest.run(({ history }) => history.endCommand(number));
      const options = { cwd, timeoutMs, maxOutputBytes: asked.maxOutputBytes ?? maxOutputBytes };
      const ran = runShell(shell, command, options, () => unlessTrapped(end) ?? end());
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

    history(id) {
      const checked = optional(u32)(id, "id");
      return guest.run(({ history }) => history.show(checked));
    },

    preview(name, args) {
      text(name, "the tool's name");
      const json = toJson(args);
      return guest.run(({ agent }) => agent.preview(name, json));
    },
  };
}
