// `open({ files })`: the tools over a Memory, and the ways in and out of it.
import { text } from "./check.js";
import type { Cores } from "./guest.js";
import { Memory } from "./memory.js";
import { Refusal } from "./refusal.js";
import { createTools } from "./tools.js";
import type { Content, MemoryOptions, MemoryTools } from "./types.js";

const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const isPlain = (path: string) => path.split("/").every((name) => !["", ".", ".."].includes(name) && !name.includes("\0"));

function toBytes(content: Content, path: string): Uint8Array {
  if (typeof content === "string") return new TextEncoder().encode(text(content, `the content of ${path}`));
  // Not `instanceof`, which fails for an array from another realm.
  if (ArrayBuffer.isView(content) && content.BYTES_PER_ELEMENT === 1) return new Uint8Array(content);
  throw new Refusal(`[the content of ${path} must be a string or a Uint8Array]`);
}

function toContent(bytes: Uint8Array): Content {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return bytes.slice();
  }
}

export function openMemory(cores: Cores, options: MemoryOptions): MemoryTools {
  if (typeof options?.files !== "object" || options.files === null || "workspace" in options) {
    throw new Refusal("[open takes either { files: { path: content } } or, on Node only, { workspace: folder }]");
  }
  const { files, root = "/workspace", ...rest } = options;
  if (!text(root, "root").startsWith("/") || (root !== "/" && !isPlain(root.slice(1)))) {
    throw new Refusal("[root must be a plain absolute path, such as /workspace]");
  }
  const memory = new Memory(root);

  function setFile(given: string, content: Content): void {
    const path = text(given, "a file's path").replace(/^\.\//, "");
    if (!isPlain(path)) throw new Refusal(`[${JSON.stringify(given)} is not a plain relative path, such as src/main.js]`);
    try {
      memory.put(path, toBytes(content, path));
    } catch (error) {
      if (typeof error !== "string") throw error;
      const problem = error === "name-too-long" ? "has a name over 255 bytes" : "needs one name to be both a file and a folder";
      throw new Refusal(`[${path} ${problem}; choose another path]`);
    }
  }

  for (const [path, content] of files instanceof Map ? files : Object.entries(files)) setFile(path, content);
  return {
    ...createTools(cores, memory, rest, Memory.store()),
    // `fromEntries` makes `__proto__` an own property, where assigning it would not.
    files: () => Object.fromEntries(memory.files().map(([path, bytes]) => [path, toContent(bytes)])),
    setFile,
  };
}
