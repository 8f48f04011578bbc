// Bundles the playground into dist/, a static site, and serves it on loopback. Build the package first.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import esbuild from "esbuild";

const { values } = parseArgs({ options: { port: { type: "string" } } });
const here = fileURLToPath(new URL(".", import.meta.url));
const modules = fs.readdirSync(`${here}../dist/generated`).filter((name) => name.endsWith(".wasm"));

const site = await esbuild.context({
  absWorkingDir: here,
  entryPoints: [
    "index.html",
    "main.ts",
    "style.css",
    ...modules.map((name) => ({ in: `../dist/generated/${name}`, out: `generated/${name.slice(0, -".wasm".length)}` })),
  ],
  // The source gives the types, and the built package the code.
  plugins: [{ name: "built", setup: (build) => build.onResolve({ filter: /src\/browser\.js$/ }, () => ({ path: `${here}../dist/browser.js` })) }],
  loader: { ".html": "copy", ".wasm": "copy" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
});
await site.rebuild();
// Without --port, esbuild takes the first free one from 8000.
const { port } = await site.serve({ servedir: `${here}dist`, host: "127.0.0.1", port: values.port && Number(values.port) });
console.log(`The playground is at http://127.0.0.1:${port}/ (Ctrl-C stops it)`);
