// A form for any tool, made from its JSON Schema.
import { button, element, span } from "./dom.js";
import { textBox } from "./text-box.js";

export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, unknown>;
  required?: string[];
}

export interface Field {
  view: HTMLElement;
  /** Undefined for an argument that is left out. */
  value(): unknown;
}

/** The names, in any dialect, of the strings that can span lines. */
const TEXT = /text|content|source|patch|(_str|string)$/i;
/** How many of a list item's fields show even when they are empty. */
const MAIN_FIELDS = 4;

function field(name: string, schema: Schema, initial: unknown, required: boolean): Field {
  if (schema.type === "object") return objectField(schema, initial ?? {}, MAIN_FIELDS);
  if (schema.type === "array") return arrayField(name, schema.items ?? {}, (initial ?? (required ? [undefined] : [])) as unknown[], required);
  const named = { name, ariaLabel: name };
  if (schema.type === "boolean") {
    let given = required || initial !== undefined;
    const view = element("input", { ...named, type: "checkbox", checked: Boolean(initial ?? schema.default), oninput: () => (given = true) });
    return { view, value: () => (given ? view.checked : undefined) };
  }
  if (schema.enum) {
    const choices = schema.enum.map((choice) => new Option(choice, choice, false, choice === initial));
    const view = element("select", named, ...(required ? [] : [new Option("default", "")]), ...choices);
    return { view, value: () => view.value || undefined };
  }
  const start = { ...named, value: String(initial ?? ""), placeholder: String(schema.default ?? "") };
  if (schema.type === "integer" || schema.type === "number") {
    const view = element("input", { type: "number", ...start });
    return { view, value: () => (view.value === "" ? undefined : view.valueAsNumber) };
  }
  const verbatim = { ...start, spellcheck: false, autocapitalize: "off" };
  if (TEXT.test(name)) return textField(element("textarea", verbatim), initial === "", required);
  const view = element("input", { type: "text", ...verbatim });
  return { view, value: () => (view.value === "" && !required ? undefined : view.value) };
}

function textField(area: HTMLTextAreaElement, startsEmpty: boolean, required: boolean): Field {
  const empty = element("input", { type: "checkbox", checked: required || startsEmpty });
  const choice = element("label", { className: "send-empty" }, empty, " Send it empty");
  const offer = () => (choice.hidden = required || area.value !== "");
  area.addEventListener("input", offer);
  offer();
  return { view: element("div", {}, textBox(area), choice), value: () => (area.value !== "" || empty.checked ? area.value : undefined) };
}

/** Past the first `unfolded`, optional fields with no initial value are folded away. */
export function objectField({ properties = {}, required = [] }: Schema, initial: object, unfolded = Infinity): Field {
  const values = new Map(Object.entries(initial));
  const [view, folded] = [element("div", { className: "fields" }), element("div", { className: "fields" })];
  // What is required comes first, in the schema's order.
  const fields = [...new Set([...required, ...Object.keys(properties)])].map((name, index) => {
    const [schema, needed] = [properties[name] as Schema, required.includes(name)];
    const input = field(name, schema, values.get(name), needed);
    const title = span("name", name, needed ? "" : span("optional", " optional"));
    const help = schema.description ? [element("small", {}, schema.description)] : [];
    const row = element(input.view instanceof HTMLDivElement ? "div" : "label", { className: `field ${schema.type}` }, title, input.view, ...help);
    (needed || values.has(name) || index < unfolded ? view : folded).append(row);
    return [name, input] as const;
  });
  if (folded.hasChildNodes()) view.append(element("details", {}, element("summary", {}, "More fields"), folded));
  return { view, value: () => Object.fromEntries(fields.map(([name, input]) => [name, input.value()])) };
}

function arrayField(name: string, schema: Schema, initial: unknown[], required: boolean): Field {
  const items = new Set<Field>();
  const more = button(() => add(undefined), false, "Add an item");
  const view = element("div", { className: "items" }, more);
  function add(value: unknown): void {
    const item = field(name, schema, value, true);
    const remove = () => {
      items.delete(item);
      row.remove();
      more.focus();
    };
    const row = element("div", { className: "item" }, item.view, Object.assign(button(remove, false, "×"), { ariaLabel: "Remove this item" }));
    items.add(item);
    more.before(row);
  }
  initial.forEach(add);
  return { view, value: () => (items.size > 0 || required ? Array.from(items, (item) => item.value()) : undefined) };
}
