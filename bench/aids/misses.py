"""How often a miss shows every line that old_text got wrong, for the slips that models make."""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from server import Server

SLIPS = ("dropped", "added", "reworded", "re-indented", "stale", "joined", "far apart")
TRIES_A_FILE = 7


def slip(kind: str, lines: list[str | None], others: list[str]) -> set[int]:
    """Spoils the lines, leaving None for each that goes. Gives those of the file that a retry needs."""
    filled = [index for index, line in enumerate(lines) if line and line.strip()]
    if not filled:
        return set()
    at = random.choice(filled)
    run = range(at, min(at + random.randint(1, 4), len(lines)))
    if kind == "dropped" and 0 < at and run.stop < len(lines):
        lines[run.start : run.stop] = [None] * len(run)
        return set(run)
    if kind == "added":
        lines[at] = "\n".join([*random.choices(others, k=len(run)), lines[at] or ""])
        return {at}
    if kind == "re-indented":
        for index in filled:
            lines[index] = f"  {lines[index]}"
        return set(filled)
    if kind == "stale":
        lines[run.start : run.stop] = random.choices(others, k=len(run))
        return set(run)
    if kind == "joined" and len(run) > 1:
        lines[run.start : run.stop] = [" ".join((lines[index] or "").strip() for index in run), *[None] * (len(run) - 1)]
        return set(run)
    if kind == "far apart":
        return {index for _ in range(4) for index in slip(random.choice(SLIPS[:3]), lines, others)}
    word = random.choice(re.findall(r"\w+|\S", lines[at] or ""))
    lines[at] = (lines[at] or "").replace(word, random.choice(["value", "self", "2", word + "s"]), 1)
    return {at}


def measure(server: Server, files: list[Path]) -> str:
    tried: Counter[str] = Counter()
    told: Counter[str] = Counter()
    for file in files:
        text = file.read_text("utf-8-sig")
        lines = text.removesuffix("\n").split("\n")
        if len(lines) < 100 or max(map(len, lines)) > 300:
            continue
        name = server.put("f.txt", text).name
        for kind in random.choices(SLIPS, k=TRIES_A_FILE):
            count = random.randint(30, 90) if kind == "far apart" else random.choice([1, 2, 3, 5, 8, 12, 20, 30])
            count = max(count, 8) if kind in ("stale", "added") else count
            start = random.randrange(len(lines) - count)
            meant: list[str | None] = [*lines[start : start + count]]
            real = "\n".join(lines[start : start + count])
            needed = slip(kind, meant, lines)
            old = "\n".join(line for line in meant if line is not None)
            if old in text or text.count(real) > 1 or len(real.strip()) < 20:
                continue
            reply = server.call("edit", path=name, old_text=old, new_text="\1").split("\n")
            tried[kind] += 1
            if all(f"{start + index + 1}|{lines[start + index]}" in reply for index in needed):
                told[kind] += 1
            else:
                print(f"  {file}:{start + 1}: {kind}: {old[:200]!r}", file=sys.stderr)
    each = ", ".join(f"{kind} {told[kind]}/{tried[kind]}" for kind in SLIPS)
    return f"{told.total()} of {tried.total()} show every line ({told.total() / tried.total():.1%}); {each}"
