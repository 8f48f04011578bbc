import { button, element, span } from "./dom.js";

interface View {
  selected?: string;
  changed: Set<string>;
  select(path: string): void;
}

/** The folders that the visitor has closed. */
const closed = new Set<string>();

/** Folders first, then files, for the `paths` that start with `prefix`. */
export function tree(paths: string[], view: View, prefix = ""): HTMLElement {
  const folders = new Map<string, string[]>();
  const files: HTMLElement[] = [];
  for (const path of paths) {
    const [name = "", ...below] = path.slice(prefix.length).split("/");
    if (below.length > 0) {
      folders.set(name, [...(folders.get(name) ?? []), path]);
    } else {
      const mark = view.changed.has(path) ? [element("span", { className: "changed", title: "Changed by the last call", ariaHidden: "true" })] : [];
      files.push(button(() => view.select(path), path === view.selected, span("label", name), ...mark));
    }
  }
  const branches = Array.from(folders, ([name, inside]) => {
    const folder = `${prefix}${name}/`;
    const branch = element("details", { open: !closed.has(folder) }, element("summary", {}, name), tree(inside, view, folder));
    branch.ontoggle = () => (branch.open ? closed.delete(folder) : closed.add(folder));
    return branch;
  });
  return element("div", {}, ...branches, ...files);
}
