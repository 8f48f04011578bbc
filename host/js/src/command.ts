#!/usr/bin/env node
// `npx drawknife`: runs the native command. That lies in a package for each platform, which is fetched on first use
// and is no dependency, so that those who only want the library download no binary.
import { execFileSync, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const { version } = require("../package.json");
const name = `drawknife-${process.platform}-${process.arch}`;

// What npx sets for this one run would mislead an npm that runs below it.
const ofThisRun = /^npm_(config_(call|local_prefix|package|yes)$|command$|lifecycle_|package_)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([variable]) => !ofThisRun.test(variable)));

function fail(problem: string): never {
  console.error(`drawknife: ${problem}`);
  process.exit(2);
}

function installed(): string | undefined {
  try {
    return require(`${name}/package.json`).version === version ? require.resolve(`${name}/drawknife`) : undefined;
  } catch {
    return undefined;
  }
}

/** npm keeps it in its cache. It runs in this package's folder, so that a workspace's `.npmrc` cannot choose the program. */
function fetched(): string {
  const args = ["exec", "--yes", "--prefer-offline", `--package=${name}@${version}`, `--call=command -v ${name}`];
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  try {
    return execFileSync("npm", args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
  } catch {
    fail(`npm could not fetch ${name}@${version}, which holds the command; install it beside drawknife`);
  }
}

if (!/-(linux|darwin)-(x64|arm64)$/.test(name)) fail("the command runs on Linux and macOS, on x86-64 and arm64; on Windows, use WSL");

const command = spawn(installed() ?? fetched(), process.argv.slice(2), { env, stdio: "inherit" });
for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const) process.on(signal, () => command.kill(signal));
command.on("error", ({ message }) => fail(`cannot start the command (${message}); on Linux it needs glibc 2.28 or later`));
command.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal!]));
