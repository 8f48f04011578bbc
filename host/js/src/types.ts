// The package's public types. They need neither Node's types nor the DOM's.

/** Options for any workspace. */
export interface Options {
  /** Offer nothing that changes files or runs commands. */
  readOnly?: boolean;
  /** Another agent's tool names and shapes, such as `"claude-code"` or `"codex"`. */
  dialect?: string;
  /** Offer only these tools; a name after `+` is offered beside the dialect's. */
  tools?: readonly string[];
  /** The longest reply: 30,000 by default, at least 1,000. */
  maxOutputBytes?: number;
  /** The largest file to edit or write: 10,000,000 by default. */
  maxFileBytes?: number;
  /** Show the secret values of `.env` files, which otherwise read as `[hidden]`. */
  showSecrets?: boolean;
  /** The absolute path that `~` stands for. On disk, the user's home by default. */
  home?: string;
  /** Keep what each call replaces, and offer `undo`: true by default. */
  history?: boolean;
  /** Runs commands. Without it no shell tool is offered. */
  shell?: Shell;
}

/** Options for folders on disk, under Node. */
export interface DiskOptions extends Options {
  /** The folders that the tools can reach. Relative paths in calls start at the first. */
  workspace: string | readonly string[];
  /** More folders for the tools to read. A credential store stays hidden unless it is itself named. */
  allowRead?: readonly string[];
  /** More paths to hide as the credential stores are. */
  denyRead?: readonly string[];
}

/** A file's content: text, which is stored as UTF-8, or bytes. */
export type Content = string | Uint8Array;

/** Options for files in memory, in any runtime. */
export interface MemoryOptions extends Options {
  /** The files to start with, by relative path. They are copied. */
  files: Readonly<Record<string, Content>> | ReadonlyMap<string, Content>;
  /** The absolute path that the files appear under: `/workspace` by default. */
  root?: string;
}

/** Runs one command. A string is the output of a success; a thrown error becomes an error reply. */
export type Shell = (command: string, options: ShellOptions) => ShellResult | Promise<ShellResult>;

export type ShellResult = string | { text: string; isError?: boolean };

export interface ShellOptions {
  /** The absolute folder to start in, inside a workspace. */
  cwd: string;
  /** When the function should end the command; absent for never. */
  timeoutMs?: number;
  /** The longest reply. Longer text loses its middle. */
  maxOutputBytes: number;
}

/** An image, ready to send to a model. */
export interface Image {
  mimeType: string;
  /** The file's bytes, in base64. */
  data: string;
}

/** A tool's answer. */
export interface Reply {
  /** Never empty, and within the output budget. */
  text: string;
  /** True for a refusal, which changed nothing, and for a failed command. */
  isError: boolean;
  image?: Image;
}

/** The JSON Schema of a tool's arguments. */
export interface Schema {
  type: "object";
  properties: Record<string, unknown>;
  required?: string[];
  [keyword: string]: unknown;
}

/** One tool's definition, in the shape that each API takes. */
export interface Definitions {
  mcp: { name: string; description: string; inputSchema: Schema; annotations?: Record<string, unknown> };
  anthropic: { name: string; description: string; input_schema: Schema };
  openai: { type: "function"; function: { name: string; description: string; parameters: Schema } };
  "openai-responses": { type: "function"; name: string; description: string; parameters: Schema; strict: false };
}

export interface ReadOptions {
  /** The first line, from 1; negative counts from the end. */
  offset?: number;
  /** How many lines: at most 2000, the default. */
  limit?: number;
  /** Where to continue a long line, in characters from 1. */
  column?: number;
}

export interface MatchOptions {
  /** Replace every match; otherwise there must be exactly one. */
  replaceAll?: boolean;
  /** Skip matches inside longer words. */
  wholeWord?: boolean;
}

export interface EditOptions extends MatchOptions {
  /** With an empty `oldText`, insert after this line: 0 for the top, -1 for the end. */
  insertLine?: number;
}

/** One step of `multiEdit`. */
export interface Replacement extends MatchOptions {
  path: string;
  oldText: string;
  newText: string;
}

export interface FindOptions {
  /** Where to search: the workspace by default. */
  path?: string;
  limit?: number;
  /** Also search what ignore files exclude. */
  includeIgnored?: boolean;
}

export interface GrepOptions extends FindOptions {
  glob?: string;
  /** Take the pattern as plain text, not as a regular expression. */
  literal?: boolean;
  ignoreCase?: boolean;
  /** Lines to show around each match. */
  context?: number;
  mode?: "content" | "files" | "count";
}

/** What `read` found: numbered lines and notes, or an image. */
export interface Page {
  text: string;
  image?: Image;
}

/** What `write` did. */
export interface Written {
  text: string;
  path: string;
  bytes: number;
  /** False when an existing file was overwritten. */
  created: boolean;
}

/** What `edit` did. */
export interface Edited {
  text: string;
  path: string;
  /** 0 for an insertion. */
  replacements: number;
  /** The first changed line, from 1. */
  line: number;
}

/** The file tools for a program to call, the same in every dialect. A refusal rejects with `Refusal`. */
export interface Methods {
  /** Read a text file as `N|text` lines, or an image. */
  read(path: string, options?: ReadOptions): Promise<Page>;
  /** Create or overwrite a file, making its folders. */
  write(path: string, content: string): Promise<Written>;
  /** Replace `oldText`, which must match once and literally. */
  edit(path: string, oldText: string, newText: string, options?: EditOptions): Promise<Edited>;
  /** Apply edits in order, across files: all of them or none. */
  multiEdit(edits: readonly Replacement[]): Promise<string>;
  /** Search file contents, with ripgrep's syntax and output. */
  grep(pattern: string, options?: GrepOptions): Promise<string>;
  /** List the paths that match a glob. */
  find(pattern: string, options?: FindOptions): Promise<string>;
  /** List one folder. */
  ls(path?: string, options?: { limit?: number }): Promise<string>;
}

/** The tools of one conversation. They remember what they have read, so that a write cannot lose an unseen change. */
export interface Tools extends Methods {
  /** Run a model's call. `args` is an object, or JSON text as the model sent it. A refusal is a reply, not a rejection. */
  call(name: string, args?: unknown): Promise<Reply>;
  /** The tools on offer, for a model's API. The default format is `"mcp"`. */
  definitions<Format extends keyof Definitions = "mcp">(format?: Format): Definitions[Format][];
  /** Describe a call for a person, with a folded diff, without running it. */
  preview(name: string, args?: unknown): string;
  /** The workspace's changes for a person, newest first, or the diff of the one with `id`. Throws a `Refusal`. */
  history(id?: number): string;
}

/** Tools over files in memory. */
export interface MemoryTools extends Tools {
  /** A copy of every file, by path: text where it is valid UTF-8, and bytes otherwise. */
  files(): Record<string, Content>;
  /** Create or replace a file behind the tools' back, as an editor would. */
  setFile(path: string, content: Content): void;
}
