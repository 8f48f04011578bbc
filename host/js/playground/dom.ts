/** Makes an element. A string child becomes a text node, so names and contents never turn into markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

export const span = (className: string, ...children: (Node | string)[]) => element("span", { className }, ...children);

export const hint = (text: string) => element("p", { className: "hint" }, text);

export const button = (onclick: () => void, current: boolean, ...children: (Node | string)[]) =>
  element("button", { type: "button", onclick, ariaCurrent: String(current) }, ...children);

export const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

/** Redraws a list of buttons. The focus, if it was among them, moves to the current one. */
export function refill(list: HTMLElement, ...children: Node[]): void {
  const focused = list.contains(document.activeElement);
  list.replaceChildren(...children);
  if (focused) list.querySelector<HTMLElement>('[aria-current="true"]')?.focus();
}

const UNSEEN: Record<string, string> = { "\t": "tab", "\r": "cr", "\ufeff": "bom" };

/** Marks what an edit must match and an editor hides. The marks are drawn by the style sheet, so they are never copied. */
export const visible = (text: string) => text.split(/([\t\r\ufeff])/).map((part, at) => (at % 2 ? span(UNSEEN[part]!, part) : part));
