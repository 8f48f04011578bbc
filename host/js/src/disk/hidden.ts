// What the tools may not read, by the list and the rules of the native host's `confine/hidden.rs`.
import fs from "node:fs";
import path from "node:path";
import credentials from "../generated/credentials.js";

const DEFAULTS: Record<string, string> = {
  HOME: "",
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
};
const SSH_PUBLIC = /\.pub$|^(known_hosts|config|conf\.d|authorized_keys|allowed_signers)/;

export const isUnder = (file: string, folders: readonly string[]) =>
  folders.some((folder) => folder === "/" || file === folder || file.startsWith(`${folder}/`));

/** With its links resolved, as far as it exists. */
function real(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync.native(file) : path.join(real(path.dirname(file)), path.basename(file));
}

/** What `$NAME/rest` may mean: first by the variable, then by its default. */
export function expand(pattern: string, home: string): string[] {
  const [name = "", ...rest] = pattern.slice(1).split("/");
  const bases = name === "HOME" ? [] : (process.env[name] ?? "").split(":");
  if (DEFAULTS[name] !== undefined) bases.push(path.join(home, DEFAULTS[name]));
  return bases.filter(path.isAbsolute).map((base) => real(path.join(base, ...rest)));
}

function entries(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** All paths but `home` are real. */
export function findHidden(home: string, workspaces: string[], allowRead: string[], denyRead: string[]) {
  const [named, realHome] = [[...workspaces, ...allowRead], real(path.resolve(home))];
  const [stores, except] = [["/proc"], [...named]];
  for (const [pattern, parts] of Object.entries<string[]>(credentials)) {
    for (const store of expand(pattern, home).filter((store) => !named.includes(store))) {
      stores.push(...(parts.length > 0 ? parts.map((part) => real(path.join(store, part))) : [store]));
      for (const entry of parts.length > 0 ? [] : entries(store)) {
        const file = path.join(store, entry.name);
        if (pattern === "$HOME/.ssh" && SSH_PUBLIC.test(entry.name)) except.push(file);
        else if (entry.isSymbolicLink() && isUnder(real(file), [realHome])) stores.push(real(file));
      }
    }
  }
  const projects = workspaces.filter((workspace) => !isUnder(realHome, [workspace]));
  const kept = stores.filter((store) => !named.includes(store) && !isUnder(store, projects) && !isUnder(realHome, [store]));
  const history = expand("$XDG_STATE_HOME/drawknife", home).slice(0, 1);
  const hidden = [...kept, ...history, ...denyRead];
  const unhidden = except.filter((file) => isUnder(file, hidden) && !isUnder(file, history) && !hidden.includes(file));
  return { hidden, unhidden };
}
