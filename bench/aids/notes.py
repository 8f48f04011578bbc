"""Syntax notes: on sound files, on broken ones, and what they cost."""

import os
import random
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from server import Server


def note_on_new(server: Server, name: str, text: str) -> str | None:
    reply = server.call("write", path=name, content=text)
    (server.folder / name).unlink()
    # A read lets the server see that the file is gone.
    server.call("read", path=name)
    return next(iter(re.findall(r"does not parse: .*(?=\])", reply)), None)


def false_notes(server: Server, files: list[Path]) -> str:
    """Test data is often broken on purpose, so each note is printed to be judged."""
    notes = [(file, note) for file in files if (note := note_on_new(server, file.name, file.read_text("utf-8")))]
    judge = JUDGES.get(files[0].suffix)
    for file, note in notes:
        verdict = "" if judge is None else "FALSE " if judge(file) else "true "
        print(f"  {verdict}{file}: {note}", file=sys.stderr)
    return f"{len(notes)} notes on {len(files)} files"


def python_takes(file: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(compile(file.read_bytes(), file, "exec"))
    except SyntaxError:
        return False


def node_takes(file: Path) -> bool:
    def takes(kind: str) -> bool:
        command = ["node", f"--input-type={kind}", "--check"]
        return subprocess.run(command, input=file.read_bytes(), capture_output=True).returncode == 0

    return takes("commonjs") or takes("module")


def rustc_takes(file: Path) -> bool:
    command = ["rustc", "--edition=2021", "-Zparse-crate-root-only", str(file)]
    return subprocess.run(command, capture_output=True, env=os.environ | {"RUSTC_BOOTSTRAP": "1"}).returncode == 0


JUDGES: dict[str, Callable[[Path], bool]] = {".py": python_takes, ".js": node_takes, ".rs": rustc_takes}


def mutated(text: str) -> str:
    lines = text.split("\n")
    at = random.choice([index for index, line in enumerate(lines) if line.strip()] or [0])
    line, cut = lines[at], random.randrange(len(lines[at]) + 1)
    dropped, doubled, indented, outdented = [], [line, line], ["    " + line], [line.removeprefix("    ")]
    mistyped = [[line[:cut] + line[cut + 1 :]], [line[:cut] + random.choice("(){}[],:\"'") + line[cut:]], [line[:-1]]]
    lines[at : at + 1] = random.choice([dropped, doubled, indented, outdented, *mistyped])
    return "\n".join(lines)


def breaks(server: Server, files: list[Path]) -> str:
    judge, name = JUDGES[files[0].suffix], "f" + files[0].suffix
    verdicts: Counter[tuple[bool, bool]] = Counter()
    for file in filter(judge, files):
        before = file.read_text("utf-8")
        after = mutated(before)
        server.put(name, before)
        is_told = "no longer parses" in server.call("edit", path=name, old_text=before, new_text=after)
        is_broken = not judge(server.folder / name)
        verdicts[is_broken, is_told] += 1
        if is_broken != is_told:
            line = os.path.commonprefix([before, after]).count("\n")
            print(f"  {'missed' if is_broken else 'false'}: {file}:{line + 1}: {after.splitlines()[line : line + 2]}", file=sys.stderr)
    told, missed, false = verdicts[True, True], verdicts[True, False], verdicts[False, True]
    return f"{verdicts.total()} edits: {told} breaks told, {missed} missed, {false} false notes"


def added_time(server: Server, files: list[Path]) -> str:
    """The same edit of the same text, under a name that is checked and one that is not."""
    results = []
    for size in (20_000, 500_000):
        file = min(files, key=lambda file: abs(file.stat().st_size - size + 10))
        text = file.read_text("utf-8") + "\n \t \n"
        times: dict[str, list[float]] = {server.put(name, text).name: [] for name in (file.name, "plain.txt")}
        for old, new in [("\n \t \n", "\n\t \t\n"), ("\n\t \t\n", "\n \t \n")] * 15:
            for name, taken in times.items():
                start = time.perf_counter()
                reply = server.call("edit", path=name, old_text=old, new_text=new)
                taken.append(1000 * (time.perf_counter() - start))
                assert reply.startswith("[edited"), reply
        checked, plain = map(statistics.median, times.values())
        results.append(f"{len(text) // 1000} KB: {checked - plain:.2f} ms on top of {plain:.2f}")
    return "; ".join(results)
