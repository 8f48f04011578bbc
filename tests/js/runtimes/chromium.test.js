import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { newPage } from "../support/browser.js";
import { eachScenario } from "../support/cases.js";
import { repo } from "../support/disk.js";
import { example } from "../support/examples.js";

/** Opens `html` beside the package, as if it were installed, and records the files that the page fetches. */
async function visit(t, html) {
  const fetched = new Map();
  const server = createServer(({ url }, response) => {
    if (url === "/") return response.setHeader("content-type", "text/html").end(`<link rel="icon" href="data:,">${html}`);
    const file = path.join(repo, url);
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    fetched.set(url, fs.readFileSync(file));
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "application/wasm").end(fetched.get(url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const { page, errors } = await newPage(t);
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  return { page, errors, fetched };
}

test("scenarios in Chromium", async (t) => {
  const { page, errors } = await visit(t, "");
  const run = async (json) => {
    const { open } = await import("/node_modules/drawknife/dist/browser.js");
    const { runInMemory } = await import("/tests/js/support/scenario.js");
    await runInMemory(open, JSON.parse(json));
  };
  await eachScenario(t, ["shell", "disk"], (scenario) => page.evaluate(run, JSON.stringify(scenario)));
  assert.deepEqual(errors, []);
});

test("the manual's browser example runs, on a download under 1.2 MB gzipped", async (t) => {
  const { page, errors, fetched } = await visit(t, example("docs/embedding.md", "Browser", "html"));
  await page.getByText("Hello, browser").waitFor();
  assert.deepEqual(errors, []);
  assert.doesNotMatch(fetched.get("/node_modules/drawknife/dist/browser.js").toString(), /["'`]node:/);
  const size = [...fetched.values()].reduce((sum, bytes) => sum + gzipSync(bytes).length, 0);
  t.diagnostic(`the download is ${size} bytes gzipped, in ${fetched.size} files`);
  assert.ok(size < 1_200_000, `${size} bytes`);
});
