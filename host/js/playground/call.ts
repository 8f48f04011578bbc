// The middle pane. Each tool has a form, which keeps what was typed while another is in front.
import type { Definitions } from "../src/browser.js";
import { button, byId, refill } from "./dom.js";
import { objectField, type Field } from "./form.js";
import type { Call } from "./samples.js";

type Definition = Definitions["mcp"];

interface Form extends Field {
  tool: string;
  /** The box that names the one file that the tool works on. */
  file: HTMLInputElement | null;
}

/** That box's names, in any dialect. */
const FILE = /^(path|file_?path|target_file|notebook_path)$/i;

export class CallPane {
  #offered: Definition[] = [];
  /** By tool and schema, since dialects use one name for different tools. */
  #forms = new Map<string, Form>();
  #front?: Form;
  #chosen?: string;

  /** `follow` is told which file the form in front names, whenever that may have changed. */
  constructor(private readonly follow: (path: string) => void) {
    byId("fields").onclick = () => this.#showJson();
    byId("fields").oninput = ({ target }) => (target === this.#front?.file ? this.#changed() : this.#showJson());
  }

  get call(): Call {
    return { tool: this.#front!.tool, args: this.#front!.value() as object };
  }

  offer(tools: Definition[]): void {
    this.#offered = tools;
    this.show(this.#front?.tool);
  }

  /** Brings a tool's form to the front, or else the first tool's. `args` replace what it holds. */
  show(name?: string, args?: object): void {
    const tool = this.#offered.find((each) => each.name === name) ?? this.#offered[0]!;
    const key = JSON.stringify([tool.name, tool.inputSchema]);
    if (args && tool.name === name) this.#forms.set(key, this.#form(tool, args));
    if (!this.#forms.has(key)) this.#forms.set(key, this.#form(tool, {}));
    this.#front = this.#forms.get(key)!;
    refill(byId("tools"), ...this.#offered.map((each) => button(() => this.show(each.name), each === tool, each.name)));
    byId("description").textContent = tool.description;
    byId("fields").replaceChildren(this.#front.view);
    this.#changed();
  }

  /** Points every form at this file. */
  choose(path: string): void {
    this.#chosen = path;
    for (const { file } of this.#forms.values()) if (file) file.value = path;
    this.#showJson();
  }

  #form({ name, inputSchema }: Definition, args: object): Form {
    const file = inputSchema.required?.find((key) => FILE.test(key));
    const fields = objectField(inputSchema, file ? { [file]: this.#chosen, ...args } : args);
    return { ...fields, tool: name, file: file ? fields.view.querySelector(`[name="${file}"]`) : null };
  }

  #changed(): void {
    if (this.#front?.file) this.follow((this.#chosen = this.#front.file.value));
    this.#showJson();
  }

  #showJson(): void {
    if (this.#front) byId("json").textContent = JSON.stringify({ name: this.call.tool, arguments: this.call.args }, null, 2);
  }
}
