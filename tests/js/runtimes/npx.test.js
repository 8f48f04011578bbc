// `npx drawknife`, with the packages on a registry of this test's own.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import test, { after } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { repo, scratch, textOf } from "../support/disk.js";

const native = `drawknife-${process.platform}-${process.arch}`;
const dist = scratch();
execFileSync(path.join(repo, "scripts/pack"), [process.env.DRAWKNIFE_BIN ?? path.join(repo, "target/release/drawknife"), dist]);
execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--workspace", "drawknife", "--pack-destination", dist], { cwd: repo });

const { version } = JSON.parse(textOf(repo, "host/js/package.json"));
const published = new Set(["drawknife", native]);
const downloads = [];
const registry = createServer(({ url, headers }, response) => {
  const [, name, download] = url.split("/");
  if (!published.has(name)) return response.writeHead(404).end("{}");
  const tarball = path.join(dist, `${name}-${version}.tgz`);
  if (download) return downloads.push(name), response.end(fs.readFileSync(tarball));
  const manifest = JSON.parse(execFileSync("tar", ["-xzOf", tarball, "package/package.json"]));
  const versions = { [version]: { ...manifest, dist: { tarball: `http://${headers.host}/${name}/package.tgz` } } };
  response.end(JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
});
await once(registry.listen(0, "127.0.0.1"), "listening");
after(() => registry.close().closeAllConnections());

/** The environment of someone who has downloaded nothing yet. */
function newUser() {
  downloads.length = 0;
  const npmrc = `registry=http://127.0.0.1:${registry.address().port}/\naudit=false\nupdate-notifier=false\n`;
  return { PATH: process.env.PATH, HOME: scratch({ ".npmrc": npmrc }) };
}

const run = promisify(execFile);

test("npx drawknife mcp fetches the command once, and edits a file", async () => {
  const [env, cwd] = [newUser(), scratch({ "f.txt": "0" })];
  for (const turn of [0, 1]) {
    const client = new Client({ name: "test", version: "0" });
    await client.connect(new StdioClientTransport({ command: "npx", args: ["-y", "drawknife", "mcp"], env, cwd }));
    await client.callTool({ name: "edit", arguments: { path: "f.txt", old_text: `${turn}`, new_text: `${turn + 1}` } });
    await client.close();
  }
  assert.equal(textOf(cwd, "f.txt"), "2");
  assert.deepEqual(downloads, ["drawknife", native]);
});

test("the library alone downloads no binary, and its command passes on exit codes and signals", async (t) => {
  const [env, project] = [newUser(), scratch({ "package.json": "{}" })];
  await run("npm", ["install", "drawknife"], { env, cwd: project });
  assert.deepEqual(downloads, ["drawknife"]);

  const command = path.join(project, "node_modules/.bin/drawknife");
  // If npm read this, it would find no package.
  const cwd = scratch({ "package.json": "{}", ".npmrc": `registry=http://127.0.0.1:${registry.address().port}/other/` });
  published.delete(native);
  await assert.rejects(run(command, ["--version"], { env, cwd }), { code: 2, stderr: /could not fetch .* install it beside drawknife/ });
  published.add(native);
  await assert.rejects(run(command, ["call", "read", '{"path": "none"}'], { env, cwd }), { code: 1 });

  const server = spawn(command, ["mcp"], { env, cwd });
  t.after(() => server.stdin.end());
  server.stdin.write('{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n');
  await once(server.stdout, "data");
  server.kill();
  assert.deepEqual(await once(server, "close"), [143, null]);
});
