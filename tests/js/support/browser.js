import fs from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

const browsers = {
  Chromium: { type: chromium, programs: ["chromium", "chromium-browser", "google-chrome"], args: ["--disable-gpu", "--disable-quic"] },
  // This channel drives a stock Firefox, over WebDriver BiDi. Playwright 1.65 sends a command that Firefox 157 and ESR 153 lack.
  Firefox: { type: firefox, programs: ["firefox", "firefox-esr"], channel: "moz-firefox" },
};

/** A headless browser for the length of a test, found in $CHROMIUM or $FIREFOX, or on the PATH. It may be given a folder to download to. */
export async function launch(t, name, downloadsPath) {
  const { type, programs, ...options } = browsers[name];
  const candidates = process.env.PATH.split(path.delimiter).flatMap((folder) => programs.map((program) => path.join(folder, program)));
  const executablePath = process.env[name.toUpperCase()] ?? candidates.find(fs.existsSync);
  if (!executablePath) throw new Error(`install ${name}, or name it in $${name.toUpperCase()}`);
  const browser = await type.launch({ executablePath, downloadsPath, ...options });
  t.after(() => browser.close());
  return browser;
}

/**
 * A page with storage of its own, by default in Chromium, and the errors that it has raised.
 * @param {import("playwright-core").Browser} [browser]
 */
export async function newPage(t, browser) {
  browser ??= await launch(t, "Chromium");
  const context = await browser.newContext({ viewport: { width: 1360, height: 820 } });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  return { page, errors };
}
