// A new user: an empty home folder, a project, and no variable but those given here.

import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const outer = Object.keys(os.networkInterfaces()).filter((name) => name !== "lo");
if (outer.length > 0) throw new Error(`a client could reach the network through ${outer}; run scripts/clients`);

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export async function newUser(t, variables = {}, files = {}) {
  const home = fs.realpathSync(fs.mkdtempSync("/var/tmp/drawknife-clients-"));
  t.after(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const project = path.join(home, "project");
  const env = { HOME: home, PATH: `${home}/bin:${process.env.PATH}`, DO_NOT_TRACK: "1", ...variables };
  const user = {
    home,
    project,
    env,
    /** `name` starts at the project, or with `~/` at the home folder. */
    write(name, content) {
      const file = path.resolve(project, name.replace(/^~/, home));
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
    },
    read: (name) => fs.readFileSync(path.join(project, name), "utf8"),
    /** Runs a shell command, and gives its exit code and all that it printed. */
    run: (command, cwd = project) =>
      new Promise((resolve) => {
        const done = (error, stdout, stderr) => resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr });
        execFile("bash", ["-ec", command], { cwd, env, timeout: 400_000, maxBuffer: Infinity }, done).stdin.end();
      }),
  };
  const samples = { "app.py": "retries = 1\n", "dot.png": Buffer.from(PNG, "base64") };
  Object.entries({ ...samples, ...files }).forEach(([name, content]) => user.write(name, content));
  fs.mkdirSync(path.join(home, "bin"));
  fs.symlinkSync(process.env.DRAWKNIFE_BIN, path.join(home, "bin/drawknife"));
  await user.run("git init --quiet");
  return user;
}

/** A server in the user's project, with no agent between it and the test. */
export async function connect(t, user, ...options) {
  const client = new Client({ name: "tests", version: "1" });
  await client.connect(new StdioClientTransport({ command: "drawknife", args: ["mcp", ...options], cwd: user.project, env: user.env }));
  t.after(() => client.close());
  return client;
}
