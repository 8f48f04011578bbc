"""How many of a real parser's definitions an outline gives with the same first and last line."""

import ast
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from server import Server

# The first and last line of each definition, for each file. A file that does not parse has none.
Definitions = list[list[list[int]]]


def by_python(files: list[Path]) -> Definitions:
    def of(file: Path) -> list[list[int]]:
        try:
            nodes = ast.walk(ast.parse(file.read_bytes()))
        except SyntaxError:
            return []
        named = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)]
        return [[[*node.decorator_list, node][0].lineno, node.end_lineno or 0] for node in named]

    return [of(file) for file in files]


def by_program(command: list[str], files: list[Path]) -> Definitions:
    listed = "\n".join(map(str, files))
    return json.loads(subprocess.run(command, input=listed, text=True, stdout=subprocess.PIPE, cwd=Path(__file__).parent).stdout)


def by_rustc(files: list[Path]) -> Definitions:
    def of(file: Path) -> list[list[int]]:
        command = ["rustc", "--edition=2021", "-Zunpretty=ast-tree", str(file)]
        tree = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"RUSTC_BOOTSTRAP": "1"}).stdout
        found = []
        # An item's own fields are one step in from it, and its attributes' are three.
        item = r"^( *)Item \{\n(\1    attrs: \[(?:\],\n|\n(?:\1        .*\n)+\1    \],\n))\1    id: .*\n"
        item += r"\1    span: .*?:(\d+):\d+: (\d+):.*\n(?=(?:\1    (?!kind).*\n)*\1    kind: (\w+))"
        for indent, attributes, first, last, kind in re.findall(item, tree, re.M):
            starts = re.findall(rf"^{indent} {{12}}span: .*?:(\d+):\d+:", attributes, re.M)
            if kind not in ("Use", "ExternCrate", "MacCall", "ForeignMod"):
                found.append([min(map(int, [first, *starts])), int(last)])
        return found

    # The printed tree is some hundred times the size of its file.
    return [of(file) if file.stat().st_size < 30_000 else [] for file in files]


JUDGES: dict[str, Callable[[list[Path]], Definitions]] = {
    ".py": by_python,
    ".js": partial(by_program, ["node", "definitions.js"]),
    ".ts": partial(by_program, ["node", "definitions.js"]),
    ".rs": by_rustc,
    ".go": partial(by_program, ["go", "run", "definitions.go"]),
}


def measure(server: Server, files: list[Path]) -> str:
    right = total = 0
    for file, definitions in zip(files, JUDGES[files[0].suffix](files), strict=True):
        text = file.read_text("utf-8")
        # An outline gives one definition a line, which says nothing of a minified file. One reply holds 1,990.
        if max(map(len, text.split("\n"))) > 1000 or len(definitions) > 1500:
            continue
        outline = server.call("read", path=server.put("f" + file.suffix, text).name, outline=True)
        given = {(int(first), int(last)) for first, last in re.findall(r"^ *(\d+)-(\d+) ", outline, re.M)}
        wrong = [(first, last) for first, last in definitions if (first, last) not in given]
        right, total = right + len(definitions) - len(wrong), total + len(definitions)
        if wrong:
            print(f"  {file}: {len(wrong)} wrong, first {wrong[0]}", file=sys.stderr)
    return f"{right} of {total} definitions are right ({right / max(total, 1):.2%})"
