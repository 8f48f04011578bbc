// The files that the playground starts with, and calls worth trying on them.

export const dialects = ["pi", "lace", "eve", "claude-code", "text-editor", "opencode", "grok", "hashline", "codex"];

const timber = {
  ".gitignore": "build/\n",
  "README.md": "# Timber\n\nPrices a stack of boards.\n\n    node src/main.js\n",
  Makefile: "run:\n\tnode src/main.js\n\ntest:\n\tnode --test\n",
  "build/bundle.js": "// Generated: searches skip it.\nconst cost = () => 0;\n",
  "settings.ini": "\ufeff[shop]\r\ncurrency = EUR\r\nwaste = 10\r\n",
  "src/board.js": `const costPerCubicMetre = { ash: 950, oak: 1400, pine: 420 };

export function volume({ length, width, thickness }) {
  return (length * width * thickness) / 1e9;
}

export function cost(board) {
  return volume(board) * costPerCubicMetre[board.wood];
}
`,
  "src/main.js": `import { cost } from "./board.js";

const stack = [
  { wood: "oak", length: 2400, width: 150, thickness: 27 },
  { wood: "ash", length: 1800, width: 200, thickness: 40 },
];

let total = 0;
for (const board of stack) total += cost(board);
console.log(total.toFixed(2));
`,
  "cutlist.py": `"""Plans the cuts in a board, in millimetres."""

KERF = 3


class Board:
    def __init__(self, length):
        self.left = length
        self.pieces = []

    def cut(self, length):
        if length > self.left:
            return False
        self.pieces.append(length)
        self.left -= length + KERF
        return True


def plan(lengths, stock=2400):
    boards = []
    for length in sorted(lengths, reverse=True):
        if not any(board.cut(length) for board in boards):
            boards.append(Board(stock))
            boards[-1].cut(length)
    return boards
`,
};

/** In a folder of their own. A visitor's files land beside it, so no example changes one. */
export const files = new Map(Object.entries(timber).map(([path, text]) => [`timber/${path}`, text]));

export interface Call {
  tool: string;
  args: object;
}

export interface Example extends Call {
  title: string;
  dialect?: string;
  /** The file to show beside it. */
  path: string;
  /** A call that sets the scene. */
  first?: Call;
}

const edit = (path: string, old_text: string, new_text: string, more?: object) => ({ tool: "edit", args: { path, old_text, new_text, ...more }, path });

const [board, main, cutlist, readme] = ["timber/src/board.js", "timber/src/main.js", "timber/cutlist.py", "timber/README.md"];

const rename = { glob: "timber/src/*.js", old_text: "cost", new_text: "price", replace_all: true, whole_word: true };

const patch = `*** Begin Patch
*** Update File: ${readme}
@@
-Prices a stack of boards.
+Prices a stack of sawn boards, by volume.
*** Add File: timber/docs/woods.md
+Ash, oak and pine.
*** End Patch`;

/** None depends on another having run, or not having run. */
export const examples: Example[] = [
  { title: "An exact edit", ...edit(board, "oak: 1400", "oak: 1550") },
  { title: "Two matches: refused", ...edit(main, "thickness", "depth") },
  { title: "A near miss, explained", ...edit("timber/Makefile", "test:\n    node --test", "test:\n    node --test --watch") },
  { title: "CRLF and BOM are kept", ...edit("timber/settings.ini", "waste = 10", "waste = 15\nround = up") },
  { title: "An outline", tool: "read", args: { path: cutlist, outline: true }, path: cutlist },
  { title: "Broken syntax is noted", ...edit(cutlist, "    boards = []\n", "    boards = []\n      waste = 0\n") },
  { title: "A rename across files", tool: "multi_edit", args: { edits: [rename] }, path: main },
  { title: "A bad replace, undone", first: edit(readme, "s", "th", { replace_all: true }), tool: "undo", args: {}, path: readme },
  { title: "A search", tool: "grep", args: { pattern: "cost|price", context: 1 }, path: board },
  { title: "A path outside: refused", tool: "read", args: { path: "../secrets.txt" }, path: readme },
  { title: "A Codex patch", dialect: "codex", tool: "apply_patch", args: { patch }, path: readme },
];
