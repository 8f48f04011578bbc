// Runs the cases of tests/scenarios, whose README describes them. It uses no runtime's own API,
// so Node, Chromium and workerd all run this same file.

const encode = (text) => new TextEncoder().encode(text);
const spell = (repeat) => repeat.map(([text, count]) => text.repeat(count)).join("");

export function bytesOf(spec) {
  if (spec instanceof Uint8Array) return spec;
  if (typeof spec === "string") return encode(spec);
  if (spec.hex !== undefined) return Uint8Array.from(spec.hex.match(/\w\w/g) ?? [], (pair) => parseInt(pair, 16));
  return encode(spec.repeat ? spell(spec.repeat) : spec.text);
}

function expand(args) {
  if (typeof args !== "object" || args === null) return args;
  if (Array.isArray(args)) return args.map(expand);
  return args.repeat ? spell(args.repeat) : Object.fromEntries(Object.entries(args).map(([key, value]) => [key, expand(value)]));
}

// In a scenario only LF ends a line, where JavaScript's `^`, `$` and `.` also stop at CR and U+2028.
const tokens = { "\\A": "^", "\\Z": "$", "\\z": "$", "^": "(?<![^\\n])", $: "(?![^\\n])", ".": "[^\\n]", "(?-i:": "(?:" };

function regex(pattern) {
  const source = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\(\?-i:|[$.^]/g, (token) => tokens[token] ?? token);
  // Node 20 has no inline flags, so such a pattern minds case throughout.
  return new RegExp(source, pattern.includes("(?-i:") ? "" : "i");
}

function checkReply(step, { text, isError, image }, seconds) {
  const expect = (holds, problem) => {
    if (!holds) throw new Error(`${problem}: ${step.tool} replied ${JSON.stringify(text.slice(0, 300))}`);
  };
  expect(isError === (step.error ?? false), `isError is ${isError}`);
  expect(text.trim(), "an empty reply");
  expect(!/\b(trap|panic|unreachable|backtrace)/i.test(text), "a crash");
  expect(image?.mimeType === step.images?.[0], `the image is ${image?.mimeType}`);
  expect(step.equals === undefined || text.replace(/\n+$/, "") === step.equals, `expected ${JSON.stringify(step.equals)}`);
  for (const pattern of step.has ?? []) expect(regex(pattern).test(text), `lacks /${pattern}/`);
  for (const pattern of step.lacks ?? []) expect(!regex(pattern).test(text), `holds /${pattern}/`);
  expect(encode(text).length <= (step.max_bytes ?? 30_000), "too long");
  expect(seconds <= (step.max_seconds ?? Infinity), `took ${seconds} s`);
}

const show = (entry) =>
  entry ? `${entry.mode?.toString(8) ?? ""} ${JSON.stringify(new TextDecoder().decode(entry.bytes.subarray(0, 120)))}` : "nothing";

function same(a, b) {
  if (!a || !b || a.mode !== b.mode || a.bytes.length !== b.bytes.length) return false;
  for (let at = 0; at < a.bytes.length; at++) if (a.bytes[at] !== b.bytes[at]) return false;
  return true;
}

/** Compares two snapshots: Maps from a path to `{ bytes, mode }`. */
export const differences = (expected, actual) =>
  [...new Set([...expected.keys(), ...actual.keys()])]
    .filter((path) => !same(expected.get(path), actual.get(path)))
    .map((path) => `${path}: expected ${show(expected.get(path))}, found ${show(actual.get(path))}`);

/** The options of `open` that a case's command-line flags stand for. */
export function optionsOf({ flags = [] }) {
  const options = {};
  const rest = [...flags];
  while (rest.length > 0) {
    const flag = rest.shift();
    if (flag === "--read-only") options.readOnly = true;
    else if (flag === "--show-secrets") options.showSecrets = true;
    else if (flag === "--dialect") options.dialect = rest.shift();
    else if (flag === "--tools") options.tools = rest.shift().split(",");
    else if (flag === "--max-output-bytes") options.maxOutputBytes = Number(rest.shift());
    else if (flag === "--max-file-bytes") options.maxFileBytes = Number(rest.shift());
    else if (flag === "--allow-read") (options.allowRead ??= []).push(rest.shift());
    else if (flag === "--deny-read") (options.denyRead ??= []).push(rest.shift());
    else if (flag === "--workspace") (options.workspace ??= []).push(rest.shift());
    else if (flag !== "--bash" || rest.shift() !== "off") throw new Error(`no option stands for ${flag}`);
  }
  return options;
}

/** `host` has the `tools`, and can `put` files and take a `snapshot`. Throws at the first thing that is wrong. */
export async function run(scenario, { tools, put, snapshot }) {
  const expected = snapshot();
  for (const step of scenario.steps) {
    if (step.put) {
      put(step.put);
      continue;
    }
    const args = expand(step.args);
    const began = performance.now();
    const reply = await tools.call(step.tool, args);
    checkReply(step, reply, (performance.now() - began) / 1000);
  }
  const actual = snapshot();
  for (const [path, spec] of Object.entries(scenario.after ?? {})) {
    const mode = spec?.mode ? 0o100000 | parseInt(spec.mode, 8) : (expected.get(path)?.mode ?? 0o100644);
    if (spec === null) expected.delete(path);
    else expected.set(path, { bytes: bytesOf(spec), mode: actual.get(path)?.mode === undefined ? undefined : mode });
  }
  const wrong = differences(expected, actual);
  if (wrong.length > 0) throw new Error(wrong.join("\n"));
}

export async function runInMemory(open, scenario) {
  const contents = (files = {}) => Object.entries(files).map(([path, spec]) => [path, bytesOf(spec)]);
  const tools = await open({ ...optionsOf(scenario), files: new Map(contents(scenario.files)) });
  await run(scenario, {
    tools,
    put: (files) => contents(files).forEach(([path, bytes]) => tools.setFile(path, bytes)),
    snapshot: () => new Map(contents(tools.files()).map(([path, bytes]) => [path, { bytes }])),
  });
}
