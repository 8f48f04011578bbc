// What is timed. A case knows nothing of the interface that runs it.
import { type Files, MIXED, NEEDLE, filesOf, folder, ignoredTree, log, megabyte, once, png, program, range, source, tree } from "./inputs.js";

export type Args = Record<string, unknown>;
export type Call = [tool: string, args: Args];
export type Need = "disk" | "shell" | "jobs" | "history" | "parsers";

export interface Case {
  name: string;
  dialect?: string;
  needs?: Need;
  /** Cases that follow one another with the same function here share a workspace. */
  files: () => Files;
  /** An untimed call before all the others, whose reply `call` is given if there is no `first`. */
  setUp?: Call;
  /** A server may build its index between the call that warms up and the timed ones. */
  indexed?: boolean;
  /** An untimed call before each timed one, whose reply `call` is given. */
  first?: Call;
  /** Turns alternate between 0, which makes a change, and 1, which undoes it. */
  call: (turn: number, first: string) => Call;
  /** What the reply must hold. */
  expect: string | RegExp;
  refused?: boolean;
  /** The file that must come back as an image. */
  image?: string;
  /** What turn 0 must leave in the files that it changes. */
  changed?: () => Files;
}

export const query = (name: string, files: () => Files, call: Call, expect: Case["expect"], more?: Partial<Case>): Case => ({
  name,
  files,
  call: () => call,
  expect,
  ...more,
});

/** A case that turns each `from` in its files into `to`, and back. */
function change(
  name: string,
  files: () => Files,
  call: (from: string, to: string, first: string) => Call,
  expect: Case["expect"],
  [from, to] = ["MARK_0", "MARK_1"],
): Case {
  const changed = () => Object.fromEntries(Object.entries(files()).map(([path, text]) => [path, String(text).replaceAll(from, to)]));
  return { name, files, changed, expect, call: (turn, first) => (turn ? call(to, from, first) : call(from, to, first)) };
}

const texts = {
  "20 KB": once(() => source(20_000)),
  "1 MB": megabyte,
  "9 MB": once(() => source(9e6)),
  "1 MB CRLF": once(() => megabyte().replaceAll("\n", "\r\n")),
  "1 MB non-ASCII": once(() => source(1e6, MIXED)),
};
type Size = keyof typeof texts;
const only = (size: Size) => () => ({ [size]: texts[size]() });
const markLine = once(() => texts["9 MB"]().split("\n").indexOf("// MARK_0") + 1);

export const readSmall = query("read 20 KB", only("20 KB"), ["read", { path: "20 KB" }], "MARK_0");
export const readWindow: Case = {
  name: "read 100 lines of 9 MB",
  files: only("9 MB"),
  expect: "MARK_0",
  call: () => ["read", { path: "9 MB", offset: markLine(), limit: 100 }],
};
export const edit = (size: Size) =>
  change(
    `edit ${size}`,
    only(size),
    (from, to) => ["edit", { path: size, old_text: `// ${from}\n`, new_text: `// ${to}\n` }],
    "replaced 1 occurrence",
  );
export const write = (size: Size): Case => ({
  ...change(`write ${size}`, only(size), (_, to) => ["write", { path: size, content: texts[size]().replace("MARK_0", to) }], "bytes"),
  setUp: ["read", { path: size }],
});
export const searches = (label: string, files: () => Files, path = "tree") => [
  query(`grep a literal, ${label}`, files, ["grep", { pattern: NEEDLE, path }], "planted.rare", { indexed: true }),
  query(`grep a regex, ${label}`, files, ["grep", { pattern: "[a-z]+Finch_\\d{4}", path }], "planted.rare", { indexed: true }),
  query(`grep a regex with no word, ${label}`, files, ["grep", { pattern: "[a-z]{5}[A-Z][a-z]{4}_\\d{4} ", path }], "planted.rare", { indexed: true }),
  query(`find, ${label}`, files, ["find", { pattern: "*.rare", path }], "planted.rare", { indexed: true }),
];
export const echo = query("bash echo", () => ({}), ["bash", { command: "echo $((6 * 7))" }], "42", { needs: "shell" });

const miss = (size: Size) =>
  query(
    `edit ${size}, a miss explained`,
    only(size),
    ["edit", { path: size, old_text: "//\tMARK_0", new_text: "x" }],
    /nearest.*tab[^]*MARK_0/,
    { refused: true },
  );
const batch = (count: number) =>
  change(
    `multi_edit ${count} files`,
    () => filesOf(count, (index) => [`f${index}.txt`, source(2000 + index)]),
    (old_text, new_text) => ["multi_edit", { edits: range(count).map((index) => ({ path: `f${index}.txt`, old_text, new_text })) }],
    count > 10 ? `${count} files` : "edited f0.txt",
  );
const rename = change(
  "multi_edit, a rename by glob in 60 files",
  () => filesOf(60, (index) => [`src/f${index}.py`, program(2000 + index, "py")]),
  (old_text, new_text) => ["multi_edit", { edits: [{ glob: "src/*.py", old_text, new_text, replace_all: true, whole_word: true }] }],
  "60 files",
);
/** The same edit with and without a syntax check, and an outline. 500 KB is the most that is checked. */
function onCode(size: string, bytes: number): Case[] {
  const editOf = (path: string, extension: "py" | "ts", name: string) =>
    change(
      `edit ${size} of ${name}`,
      () => ({ [path]: program(bytes, extension) }),
      (old_text, new_text) => ["edit", { path, old_text, new_text }],
      /^[^\n]*replaced 1 occurrence[^\n]*$/,
    );
  const python = editOf("f.py", "py", "Python, checked");
  return [
    editOf("f.txt", "py", "Python, not checked"),
    { ...python, needs: "parsers" },
    query(`read the outline of ${size}`, python.files, ["read", { path: "f.py", outline: true }], /^\d+-\d+ def step/m),
    { ...editOf("f.ts", "ts", "TypeScript, checked"), needs: "parsers" },
    query(`edit ${size} of Python, a break told`, () => ({}), ["edit", { path: "f.py", old_text: "MARK_0", new_text: ")" }], "no longer parses", {
      first: ["write", { path: "f.py", content: program(bytes, "py") }],
      setUp: ["read", { path: "f.py" }],
      needs: "parsers",
    }),
  ];
}
const undo = (size: Size) =>
  query(`undo an edit of ${size}`, only(size), ["undo", {}], size, { first: edit(size).call(0, ""), needs: "history" });
const patch = (path: string, hunks: string[]): Call => [
  "apply_patch",
  { patch: `*** Begin Patch\n*** Update File: ${path}\n${hunks.join("")}*** End Patch\n` },
];
const numbered = () => ({
  f: range(5000)
    .map((index) => source(200).replace("MARK_0", `${index} MARK_0`))
    .join(""),
});
const notebook = () => {
  const cells = range(200).map((index) => ({
    cell_type: "markdown",
    id: `c${index}`,
    metadata: {},
    source: [index === 100 ? "MARK_0" : "text ".repeat(50)],
  }));
  return { "f.ipynb": `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n` };
};
const largeTree = () => tree(5000, 3000);

/** Each dialect's read of a file, and its edit of the marked line. */
const dialects: Record<string, [(path: string) => Call, (path: string, from: string, to: string, first: string) => Call]> = {
  "claude-code": [
    (file_path) => ["Read", { file_path }],
    (file_path, old_string, new_string) => ["Edit", { file_path, old_string, new_string }],
  ],
  "text-editor": [
    (path) => ["str_replace_based_edit_tool", { command: "view", path }],
    (path, old_str, new_str) => ["str_replace_based_edit_tool", { command: "str_replace", path, old_str, new_str }],
  ],
  codex: [(path) => ["read", { path }], (path, from, to) => patch(path, [`@@\n-// ${from}\n+// ${to}\n`])],
  grok: [
    (target_file) => ["read_file", { target_file }],
    (file_path, old_string, new_string) => ["search_replace", { file_path, old_string, new_string }],
  ],
  hashline: [
    (target_file) => ["hashline_read", { target_file }],
    (file_path, _, to, found) => [
      "hashline_edit",
      { file_path, edits: [{ op: "replace", anchor: /\d+:[a-z]{3}:[a-z]{3}/.exec(found)?.[0], content: `// ${to}` }] },
    ],
  ],
  pi: [(path) => ["read", { path }], (path, oldText, newText) => ["edit", { path, edits: [{ oldText, newText }] }]],
  opencode: [(filePath) => ["read", { filePath }], (filePath, oldString, newString) => ["edit", { filePath, oldString, newString }]],
  lace: [(path) => ["file_read", { path }], (path, old_text, new_text) => ["file_edit", { path, old_text, new_text }]],
  eve: [(filePath) => ["read_file", { filePath }], (filePath, oldString, newString) => ["edit_file", { filePath, oldString, newString }]],
};

export const cases: Case[] = [
  readSmall,
  readWindow,
  ...(["1 MB", "1 MB CRLF", "1 MB non-ASCII"] as const).map((path) =>
    query(`read a page of ${path}`, only(path), ["read", { path }], "continue with offset"),
  ),
  query("read the tail of 200 MB", () => log(200e6), ["read", { path: "big.log", offset: -100 }], NEEDLE, { needs: "disk" }),
  query("read a 1 MB image", () => ({ "f.png": png(1000) }), ["read", { path: "f.png" }], "1000", { image: "f.png" }),
  write("20 KB"),
  write("1 MB"),
  ...(Object.keys(texts) as Size[]).map(edit),
  miss("20 KB"),
  miss("9 MB"),
  change(
    "edit, a million replacements",
    () => ({ f: "x = old;\n".repeat(1e6) }),
    (old_text, new_text) => ["edit", { path: "f", old_text, new_text, replace_all: true }],
    "replaced 1000000",
    ["old", "anew"],
  ),
  batch(3),
  batch(500),
  rename,
  undo("20 KB"),
  undo("9 MB"),
  ...onCode("20 KB", 20_000),
  ...onCode("500 KB", 499_000),
  {
    ...change(
      "apply_patch, 5,000 hunks in 1 MB",
      numbered,
      (from, to) =>
        patch(
          "f",
          range(5000).map((index) => `@@\n-// ${index} ${from}\n+// ${index} ${to}\n`),
        ),
      "M f",
    ),
    dialect: "codex",
  },
  ...searches("100 files", () => tree(100, 3000)),
  ...searches("5,000 files", largeTree),
  query("grep many hits, the first 100", largeTree, ["grep", { pattern: "return" }], /^(tree\/.*return.*\n){100}\[/),
  query("grep a million hits, counted", () => ({ f: "x = old;\n".repeat(1e6) }), ["grep", { pattern: "old", mode: "count" }], "f:1000000"),
  query("grep under deep ignore rules", ignoredTree, ["grep", { pattern: NEEDLE }], /^tree\/planted.rare:1:/),
  query("ls 20 entries", () => folder(19), ["ls", { path: "flat" }], "planted.rare"),
  query("ls 5,000 entries", () => folder(4999), ["ls", { path: "flat" }], "f0.js"),
  echo,
  query("bash, 7 MB of output", echo.files, ["bash", { command: "seq 1000000" }], "\n1000000", { needs: "shell" }),
  {
    name: "job, wait for an echo",
    files: echo.files,
    needs: "jobs",
    expect: "done-42",
    first: ["bash", { command: "echo done-$((6 * 7))", background: true }],
    call: (_, started) => ["job", { id: Number(/\d+/.exec(started)), wait: 10 }],
  },
  query("bash echo on a terminal", echo.files, ["bash", { command: "echo $((6 * 7))", terminal: true }], "42", { needs: "jobs" }),
  {
    name: "job, a line typed and answered",
    files: echo.files,
    needs: "jobs",
    expect: "pong",
    setUp: ["bash", { command: "while read -r; do echo pong; done", terminal: true }],
    call: (_, started) => ["job", { id: Number(/\d+/.exec(started)), input: "ping\n", until: "pong", wait: 10 }],
  },
  {
    ...change(
      "claude-code: NotebookEdit, 200 cells",
      notebook,
      (_, new_source) => ["NotebookEdit", { notebook_path: "f.ipynb", cell_id: "c100", new_source }],
      "c100",
    ),
    dialect: "claude-code",
  },
  ...Object.entries(dialects).flatMap(([dialect, [read, replace]]) =>
    (["20 KB", "1 MB"] as const).flatMap((path): Case[] => [
      query(`${dialect}: read ${path}`, only(path), read(path), path === "20 KB" ? "MARK_0" : megabyte().split("\n", 1)[0]!, { dialect }),
      {
        ...change(`${dialect}: edit ${path}`, only(path), (from, to, first) => replace(path, from, to, first), path),
        dialect,
        first: dialect === "hashline" ? ["hashline_grep", { pattern: "MARK_", path }] : undefined,
      },
    ]),
  ),
];
