"""drawknife over MCP, on a scratch folder."""

import json
import os
import subprocess
from pathlib import Path


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        command = [os.environ["DRAWKNIFE_BIN"], "mcp", "--workspace", str(folder), "--max-output-bytes", "1000000"]
        environment = os.environ | {"XDG_STATE_HOME": f"{folder}/.state"}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder, env=environment)
        client = {"name": "bench", "version": "0"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def request(self, method: str, params: dict) -> dict:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, name: str, **arguments: object) -> str:
        return self.request("tools/call", {"name": name, "arguments": arguments})["content"][0]["text"]

    def put(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name
