"""Measures outlines, misses and syntax notes on real files, against real parsers.

    python3 bench/aids/main.py outlines|misses|notes|breaks|time FOLDER... [--files 300] [--only .py .rs] [--seed 1]

DRAWKNIFE_BIN names the command. The judges are this Python, the repository's TypeScript, node, rustc and go.
"""

import argparse
import random
import tempfile
from pathlib import Path

import misses
import notes
import outlines
from server import Server

MEASURES = {
    "outlines": (outlines.measure, outlines.JUDGES),
    "misses": (misses.measure, (".py", ".js", ".rs", ".md")),
    "notes": (notes.false_notes, (".py", ".js", ".ts", ".rs", ".json", ".toml", ".yml", ".yaml")),
    "breaks": (notes.breaks, notes.JUDGES),
    "time": (notes.added_time, (".py", ".js", ".ts", ".rs", ".json")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=300, help="how many of each kind")
    parser.add_argument("--only", nargs="+", help="the extensions to measure")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    measure, kinds = MEASURES[options.measure]
    everything = sorted(path.resolve() for folder in options.folders for path in folder.rglob("*"))
    for kind in options.only or kinds:
        random.seed(options.seed)
        files = [path for path in everything if path.suffix == kind and path.is_file()]
        random.shuffle(files)
        usable = (path for path in files if is_usable(path))
        sample = [path for _, path in zip(range(options.files), usable)]
        if sample:
            with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
                print(f"{kind}: {measure(server, sample)}", flush=True)


def is_usable(path: Path) -> bool:
    try:
        return 0 < path.stat().st_size <= 500_000 and "\0" not in path.read_text("utf-8")
    except UnicodeError:
        return False


main()
