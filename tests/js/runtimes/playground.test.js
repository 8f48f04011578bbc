import assert from "node:assert/strict";
import fs from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, newPage } from "../support/browser.js";
import { repo, scratch } from "../support/disk.js";
import { visitor } from "../support/playground.js";
import { startServer } from "../support/server.js";

const GIF = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");

/** Each example's reply, and how many files it changes. */
const examples = {
  "An exact edit": [/edited timber\/src\/board\.js/, 1],
  "Two matches: refused": [/2 (times|places|matches)/, 0],
  "A near miss, explained": [/tab/, 0],
  "CRLF and BOM are kept": [/edited timber\/settings\.ini/, 1],
  "An outline": [/6-16 class Board/, 0],
  "Broken syntax is noted": [/cutlist\.py no longer parses: line 21/, 1],
  "A rename across files": [/board\.js[^]*main\.js/, 2],
  "A bad replace, undone": [/README\.md/, 1],
  "A search": [/timber\/src\/board\.js:7:/, 0],
  "A path outside: refused": [/outside/, 0],
  "A Codex patch": [/woods\.md/, 2],
};

/** Each gets a first visit. */
const visits = {
  async "runs an edit, colours its diff and undoes it"({ page, press, texts, shown }) {
    await press("#call", "Run");
    assert.deepEqual([await texts(".removed mark"), await texts(".added mark")], [["1400"], ["1550"]]);
    const colour = (selector) => page.locator(selector).evaluate((line) => getComputedStyle(line).backgroundColor);
    assert.notEqual(await colour(".added"), await colour(".removed"));
    await press("main", "Undo");
    assert.match(await shown(), /oak: 1400/);
  },

  async "has examples that do what they say, and that reset and overwrite nothing"({ page, add, press, reply, run, shown, texts }) {
    await add("README.md", "mine: Prices a stack of boards.\n");
    await run("edit", { path: "timber/src/main.js", old_text: "2400", new_text: "2700" });
    assert.deepEqual(await texts("#examples button"), Object.keys(examples));
    for (const [title, [says, changes]] of Object.entries(examples)) {
      await press("#examples", title);
      assert.match(await reply(), says);
      assert.equal(await page.getAttribute("#reply pre", "class"), /refused|miss/.test(title) ? "refused" : "done", title);
      assert.equal((await texts("#diff article")).length, changes, title);
    }
    await press("#tree", "main.js");
    assert.match(await shown(), /2700/);
    await page.click("#tree > div > button");
    assert.equal(await shown(), "mine: Prices a stack of boards.\n");
  },

  async "has a form for every tool of every dialect"({ page, settled, press, texts }) {
    for (const label of await texts("#dialect option")) {
      await settled(page.selectOption("#dialect", { label }));
      const forms = await page.evaluate(() =>
        Array.from({ length: document.querySelector("#tools").children.length }, (_, index) => {
          document.querySelector("#tools").children[index].click();
          return document.querySelector("#fields .field") && JSON.parse(document.querySelector("#json").textContent).name;
        }),
      );
      assert.deepEqual(forms, await texts("#tools button"), label);
    }
    await press("header", "What is a dialect?");
    assert.match(await page.innerText(":popover-open"), /another agent's names/);
    await page.keyboard.press("Escape");
    await press("header", "Install");
    assert.match(await page.innerText(":popover-open"), /drawknife mcp/);
  },

  async "keeps names and contents as text"({ page, run, texts, shown }) {
    const markup = '<img src=x onerror="document.title=1"><b>bold';
    const file = `${markup}/${markup}`;
    assert.ok((await run("write", { path: file, content: markup })).includes(markup));
    assert.deepEqual([await texts("#diff h3 .label"), await texts("#diff .added .text")], [[file], [markup]]);
    assert.deepEqual([await texts("#file h3 .label"), await shown()], [[file], markup]);
    assert.ok((await run("grep", { pattern: "bold" })).includes(`${file}:1:${markup}`));
    assert.equal(await page.locator("img, b").count(), 0);
    await run("write", { path: "__proto__/constructor", content: "x" });
    assert.deepEqual(await texts("#diff h3 .label"), ["__proto__/constructor"]);
  },

  async "gives files back byte for byte"({ page, add, button, run }, downloads) {
    // Firefox tells Playwright nothing of such a download, so the test watches the folder.
    async function download(bytes) {
      await button("#file", "Download").click();
      const saved = () => Promise.all(fs.readdirSync(downloads).map((name) => readFile(path.join(downloads, name)).catch(() => Buffer.of())));
      for (let waits = 0; !(await saved()).some((file) => file.equals(bytes)); waits++) {
        assert.ok(waits < 150, `the downloads hold ${JSON.stringify((await saved()).map(String))}`);
        await setTimeout(100);
      }
    }
    await add("größe.txt", "\ufeffa\r\n\r\n\tb\nend");
    await run("edit", { old_text: "end", new_text: "🙂" });
    await download(Buffer.from("\ufeffa\r\n\r\n\tb\n🙂"));
    await add("dot.gif", GIF);
    await run("read");
    assert.equal(await page.locator("#reply img").evaluate((image) => image.decode().then(() => image.naturalWidth)), 1);
    await download(GIF);
  },

  async "copies blank lines and tabs from a file, and no line numbers"({ page, add, field }) {
    await add("f.txt", "a\n\n\n\tb\n\nc");
    await page.click("#file pre");
    await page.locator("#file pre").evaluate((lines) => getSelection().selectAllChildren(lines));
    await page.keyboard.press("ControlOrMeta+c");
    await field("new_text").fill("");
    await field("new_text").press("ControlOrMeta+v");
    assert.equal(await field("new_text").inputValue(), "a\n\n\n\tb\n\nc");
  },

  async "keeps files through a reload, keeps both of one name, and asks before a reset"({ page, add, press, settled, shown, texts }) {
    await press("#call", "Run");
    for (const [name, content] of [["a.txt", "first"], ["timber", "not a folder"], ["a.txt", "second"]]) await add(name, content);
    assert.match(await page.textContent("#notice"), /a\.txt was taken, so yours is a \(2\)\.txt/);
    await settled(page.reload());
    assert.match(await shown(), /oak: 1550/);
    const asked = [];
    page.on("dialog", (dialog) => (asked.push(dialog.message()) === 1 ? dialog.dismiss() : dialog.accept()));
    await press("aside", "Reset");
    assert.match(asked[0], /discards[^]*a\.txt[^]*board\.js/);
    for (const [name, content] of [["a.txt", "first"], ["a (2).txt", "second"], ["timber (2)", "not a folder"]]) {
      await press("#tree", name);
      assert.equal(await shown(), content);
    }
    await press("aside", "Reset");
    await settled(page.reload());
    assert.match(await shown(), /oak: 1400/);
    assert.deepEqual(await texts("#tree > div > button"), []);
  },

  async "warns in a second tab, which leaves the first one's files alone"({ page, add, settled, texts }) {
    await add("first.txt", "1");
    const second = visitor(await page.context().newPage());
    await second.settled(second.page.goto(page.url()));
    await second.add("second.txt", "2");
    assert.ok(await second.page.isVisible("#unkept"));
    const asksFirst = () => !dispatchEvent(new Event("beforeunload", { cancelable: true }));
    assert.deepEqual([await page.evaluate(asksFirst), await second.page.evaluate(asksFirst)], [false, true]);
    await settled(page.reload());
    assert.deepEqual(await texts("#tree > div > button"), ["first.txt"]);
  },

  async "keeps each form, and its path on the file that is shown"({ page, field, press, sent }) {
    await press("#tools", "write");
    await field("content").fill("draft");
    await press("#tree", "main.js");
    assert.equal((await sent()).path, "timber/src/main.js");
    await press("#tools", "read");
    await press("#tree", "Makefile");
    await field("path").fill("timber/README.md");
    assert.equal(await page.textContent("#file .label"), "timber/README.md");
    await press("#tools", "write");
    assert.deepEqual(await sent(), { path: "timber/Makefile", content: "draft" });
    assert.equal(await page.textContent("#file .label"), "timber/Makefile");
  },

  async "types and shows tabs, and keeps the focus"({ page, button, field, reply, sent, settled, shown, texts }) {
    const focused = () => page.evaluate(() => document.activeElement.name || document.activeElement.textContent);
    for (const [scope, name] of [["#tree", "Makefile"], ["#tools", "edit"]]) {
      await button(scope, name).press("Enter");
      assert.equal(await focused(), name);
    }
    await field("new_text").fill("");
    await button("#fields", "Type a tab").last().click();
    await field("old_text").fill("");
    for (const key of ["Tab", "n", "o", "d", "e", " ", "-", "Escape", "Tab"]) await page.keyboard.press(key);
    assert.equal(await focused(), "new_text");
    assert.deepEqual(await sent(), { path: "timber/Makefile", old_text: "\tnode -", new_text: "\t" });
    assert.deepEqual([(await texts("#fields .tab")).length, (await texts("#file .tab")).length], [2, 2]);
    assert.equal(await page.locator("#fields .tab").first().evaluate((tab) => getComputedStyle(tab, "::before").content), '"→"');
    await settled(field("path").press("Enter"));
    assert.match(await reply(), /edited timber\/Makefile/);
    assert.match(await shown(), /\n\t-test\n/);
    assert.equal(await focused(), "path");
  },

  async "sends an optional text empty when asked to"({ page, field, sent, settled }) {
    await settled(page.selectOption("#dialect", "text-editor"));
    assert.equal((await sent()).file_text, undefined);
    await page.locator(".field", { has: page.locator('[name="file_text"]') }).getByLabel("Send it empty").check();
    assert.equal((await sent()).file_text, "");
    await field("file_text").fill("x");
    assert.equal((await sent()).file_text, "x");
  },

  async "shows Read-only as it is after Back"({ page, settled, texts }) {
    await settled(page.check("#read-only"));
    assert.ok(!(await texts("#tools button")).includes("edit"));
    await page.goto(`${page.url()}?elsewhere`);
    await settled(page.goBack({ waitUntil: "commit" }));
    assert.equal(await page.isChecked("#read-only"), !(await texts("#tools button")).includes("edit"));
  },

  async "opens search hits, and brings each reply into view, on a phone too"({ page, add, press, run, sees, texts }) {
    await add("long-2-.txt", `${"hay\n".repeat(4999)}needle\n${"hay\n".repeat(100)}`);
    for (const width of [1360, 375]) {
      await page.setViewportSize({ width, height: 667 });
      await press("#tree", "Makefile");
      await run("grep", { pattern: "needle" });
      assert.ok(await sees("#reply pre"));
      await page.getByRole("link", { name: "long-2-.txt:5000" }).click();
      assert.deepEqual([await texts(".found"), await sees(".found"), await sees("#reply pre")], [["needle\n"], true, false]);
      await run("ls");
      assert.ok(await sees("#reply pre"));
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
  },

  async "says why a load failed, and runs once it works"({ page, button, press, reply, settled }) {
    await page.addInitScript(() => {
      const real = fetch;
      window.offline = true;
      window.fetch = (url) => (window.offline ? Promise.reject(new TypeError("the network is down")) : real(url));
    });
    await settled(page.reload());
    assert.match(await reply(), /the network is down/);
    assert.ok(await button("#reply", "Try again").isVisible());
    await page.evaluate(() => (window.offline = false));
    await press("#call", "Run");
    assert.match(await reply(), /edited timber\/src\/board\.js/);
  },
};

test("the playground", async (t) => {
  const address = await startServer(t, path.join(repo, "scripts/playground"), ["--port", "0"], /127\.0\.0\.1:(\d+)/);
  for (const name of ["Chromium", "Firefox"]) {
    await t.test(`in ${name}`, async (t) => {
      const downloads = scratch();
      const browser = await launch(t, name, downloads);
      for (const [title, visit] of Object.entries(visits)) {
        await t.test(title, async (t) => {
          const { page, errors } = await newPage(t, browser);
          t.after(() => page.context().close());
          page.setDefaultTimeout(15_000);
          const user = visitor(page);
          await user.settled(page.goto(address));
          await visit(user, downloads);
          assert.deepEqual(errors, []);
        });
      }
    });
  }
});
