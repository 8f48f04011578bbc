// Builds dist/ from a bare checkout: installs the tools, builds the component, transpiles it and compiles src/.
// With --check it only type-checks, against the WIT, and needs no Rust.
// DRAWKNIFE_BIN names a ready drawknife command to take the component from, instead of building one.
// DRAWKNIFE_COMPONENT names a ready drawknife-hosted.wasm, with drawknife-aids.wasm beside it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const repo = path.join(here, "../..");
const dist = path.join(here, "dist");
const bindings = {
  instantiation: "sync",
  wasiShim: false,
  nodejsCompat: false,
  emitTypescriptDeclarations: false,
  noComponentErrorWrapping: true,
  perfSyncFastPath: true,
  base64Cutoff: 0,
};

// All output goes to stderr, since `npm pack` prints its result on stdout.
const run = (program, args, options) => execFileSync(program, args, { cwd: repo, stdio: ["ignore", 2, 2], ...options });
const tsc = (...args) => run(process.execPath, ["node_modules/typescript/bin/tsc", ...args]);

function install() {
  const { devDependencies } = JSON.parse(fs.readFileSync(path.join(here, "package.json"), "utf8"));
  if (Object.keys(devDependencies).every((name) => fs.existsSync(path.join(repo, "node_modules", name)))) return;
  // The npm that runs this script passes its own options down through the environment.
  const inherited = /^npm_config_(dry_run|json|workspaces?|local_prefix|prefix|global)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  run("npm", ["ci", "--include=dev", "--ignore-scripts"], { env });
}

function components() {
  const read = (hosted) => [hosted, path.join(path.dirname(hosted), "drawknife-aids.wasm")].map((file) => fs.readFileSync(file));
  if (process.env.DRAWKNIFE_COMPONENT) return read(process.env.DRAWKNIFE_COMPONENT);
  const folder = fs.mkdtempSync(path.join(tmpdir(), "drawknife-"));
  try {
    run(process.env.DRAWKNIFE_BIN || path.join(repo, "scripts/run"), ["export", folder, "--hosted"]);
    return read(path.join(folder, "drawknife-hosted.wasm"));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function save(folder, files) {
  for (const [name, bytes] of files) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), bytes);
  }
}

/** jco copies the bytes of each write. Our filesystems are done with them before they return, so a view will do. */
function withoutWriteCopy(script) {
  const source = new TextDecoder().decode(script);
  const copy = /(var (\w+) = new Uint8Array\(memory0\.buffer, \w+, \w+\))\.slice\(\)(?=;\s+let ret;\s+try {\s+.*\.write\(\2,)/;
  if (!copy.test(source)) throw new Error("jco's binding for descriptor.write has changed; update withoutWriteCopy");
  return source.replace(copy, "$1");
}

install();
const { generateHostTypes, transpileBytes } = await import("@bytecodealliance/jco-transpile");
const esbuild = await import("esbuild");

for (const [name, worldName] of Object.entries({ component: "hosted", aids: "aids-provider" })) {
  const types = await generateHostTypes(path.join(repo, "wit"), { name, worldName, instantiation: bindings.instantiation });
  save(path.join(here, "src/generated"), Object.entries(types));
}
const credentials = fs.readFileSync(path.join(repo, "host/src/confine/credentials.json"), "utf8");
save(path.join(here, "src/generated"), [["credentials.ts", `export default ${credentials}`]]);

if (process.argv.includes("--check")) {
  tsc("--project", here, "--noEmit");
  tsc("--project", path.join(here, "playground"));
} else {
  const [hosted, aids] = components();
  const files = {
    ...(await transpileBytes(hosted, { ...bindings, name: "component" })).files,
    ...(await transpileBytes(aids, { ...bindings, name: "aids" })).files,
  };
  const cores = Object.keys(files).filter((name) => name.endsWith(".wasm"));
  if (cores.length !== 4) throw new Error(`src/cores.ts and src/workerd.ts name four modules, but jco made ${cores}`);

  fs.rmSync(dist, { recursive: true, force: true });
  save(path.join(dist, "generated"), Object.entries({ ...files, "component.js": withoutWriteCopy(files["component.js"]) }));
  tsc("--project", here);
  // One file each, so that a page or a worker can load them without a bundler.
  await esbuild.build({
    entryPoints: [path.join(dist, "browser.js"), path.join(dist, "workerd.js")],
    outdir: dist,
    allowOverwrite: true,
    bundle: true,
    minify: true,
    format: "esm",
    external: ["*.wasm"],
  });
  const licences = fs.readdirSync(repo).filter((name) => name.startsWith("LICENSE"));
  for (const name of licences) fs.copyFileSync(path.join(repo, name), path.join(dist, name));
}
