// The page's state, and what each control does to it.
import { open, type MemoryTools } from "../src/browser.js";
import { CallPane } from "./call.js";
import { diffView, fileView } from "./code.js";
import { button, byId, hint, refill } from "./dom.js";
import { differing, freeName, type Files } from "./files.js";
import { replyView } from "./reply.js";
import * as samples from "./samples.js";
import { keep, restore } from "./store.js";
import { tree } from "./tree.js";

const dialect = byId<HTMLSelectElement>("dialect");
const readOnly = byId<HTMLInputElement>("read-only");
const upload = byId<HTMLInputElement>("upload");
const form = byId<HTMLFormElement>("call");
const pane = new CallPane(showFile);

let tools: MemoryTools;
let files: Files = new Map();
let shown = "";
let changed = new Set<string>();

function showFile(path: string, line?: number): void {
  shown = path;
  refill(byId("tree"), tree([...files.keys()], { selected: path, changed, select: choose }));
  const content = files.get(path.replace(/^(\.|\/workspace)\//, ""));
  byId("file").replaceChildren(content === undefined ? hint(path ? `There is no file ${path}.` : "Choose a file.") : fileView(path, content, line));
}

function choose(path: string, line?: number): void {
  pane.choose(path);
  showFile(path, line);
  (document.querySelector(".found") ?? byId("file")).scrollIntoView({ block: line ? "center" : "nearest" });
}

/** Starts a new conversation. */
async function reopen(start: Files): Promise<void> {
  tools = await open({ files: start, dialect: dialect.value || undefined, readOnly: readOnly.checked });
  files = new Map(Object.entries(tools.files()));
  changed = new Set();
  byId("status").replaceChildren();
  byId("reply").replaceChildren(hint("Run a tool to see what the model would be told."));
  byId("diff").replaceChildren(hint("What a call changes appears here."));
  byId("undo").hidden = !tools.definitions().some(({ name }) => name === "undo");
  showFile(shown);
  pane.offer(tools.definitions());
}

async function keepFiles(): Promise<void> {
  const kept = await keep(files);
  [byId("kept").hidden, byId("unkept").hidden] = [!kept, kept];
}

/** Says whether the call was accepted. */
async function run({ tool, args }: samples.Call): Promise<boolean> {
  const [before, began] = [files, performance.now()];
  const reply = await tools.call(tool, args);
  byId("status").textContent = `${reply.isError ? "refused" : "done"} in ${(performance.now() - began).toFixed(1)} ms`;
  files = new Map(Object.entries(tools.files()));
  changed = new Set(differing(before, files));
  const diffs = Array.from(changed, (path) => diffView(path, before.get(path), files.get(path)));
  byId("reply").replaceChildren(...replyView(reply, { files, path: shown, open: choose }));
  byId("diff").replaceChildren(...(diffs.length > 0 ? diffs : [hint("No file changed.")]));
  showFile(shown);
  byId("result").scrollIntoView();
  if (changed.size > 0) await keepFiles();
  return !reply.isError;
}

function load({ tool, args, path }: samples.Example): void {
  pane.choose(path);
  showFile(path);
  pane.show(tool, args);
}

async function runExample(example: samples.Example): Promise<void> {
  if (dialect.value !== (example.dialect ?? "")) {
    dialect.value = example.dialect ?? "";
    await reopen(files);
  }
  load(example);
  if (!example.first || (await run(example.first))) await run(example);
}

async function addFiles(added: File[]): Promise<void> {
  const renamed = [];
  for (const file of added) {
    const name = freeName(file.name, files);
    if (name !== file.name) renamed.push(`The name ${file.name} was taken, so yours is ${name}.`);
    tools.setFile(name, new Uint8Array(await file.arrayBuffer()));
    files = new Map(Object.entries(tools.files()));
    pane.choose(name);
    showFile(name);
  }
  byId("notice").textContent = renamed.join(" ");
  await keepFiles();
}

async function reset(): Promise<void> {
  const own = differing(samples.files, files).filter((path) => files.has(path));
  const list = [...own.slice(0, 10), ...(own.length > 10 ? [`and ${own.length - 10} more`] : [])].join("\n");
  if (own.length > 0 && !confirm(`Reset discards what you added or changed:\n\n${list}`)) return;
  await reopen(samples.files);
  if (!files.has(shown)) choose(samples.examples[0]!.path);
  byId("notice").replaceChildren();
  await keepFiles();
}

function showFailure(error: unknown): void {
  const again = tools ? [] : [button(() => act(), false, "Try again")];
  byId("reply").replaceChildren(...replyView({ text: String(error), isError: true }, { files, open: choose }), ...again);
  byId("result").scrollIntoView();
}

let queue = Promise.resolve();

/** Runs actions one at a time, each on what the last one left. Any of them loads the component, if that has not yet worked. */
function act(action?: () => Promise<unknown>): void {
  const page = document.querySelector("main")!;
  const turn = async () => {
    if (!tools) await reopen((await restore()) ?? samples.files).then(() => load(samples.examples[0]!));
    await action?.();
  };
  page.ariaBusy = "true";
  const done: Promise<void> = queue.then(turn).catch(showFailure).then(() => void (page.ariaBusy = String(queue !== done)));
  queue = done;
}

dialect.append(new Option("drawknife", ""), ...samples.dialects.map((name) => new Option(name)));
dialect.onchange = readOnly.onchange = () => act(() => reopen(files));
byId("examples").append(...samples.examples.map((example) => button(() => act(() => runExample(example)), false, example.title)));
byId("reset").onclick = () => act(reset);
byId("undo").onclick = () => act(() => run({ tool: "undo", args: {} }));
byId("add").onclick = () => upload.click();
upload.onchange = () => {
  const added = Array.from(upload.files ?? []);
  upload.value = "";
  act(() => addFiles(added));
};
form.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  // In a one-line box the browser would submit a second time.
  event.preventDefault();
  form.requestSubmit();
};
form.onsubmit = (event) => {
  event.preventDefault();
  act(() => run(pane.call));
};
act();
