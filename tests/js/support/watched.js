// The real component on a real folder, with every filesystem call passing through a test's hands.
import { readFile } from "node:fs/promises";
import { loadCores } from "../../../host/js/dist/cores.js";
import { Disk } from "../../../host/js/dist/disk/disk.js";
import { createTools } from "../../../host/js/dist/tools.js";

const cores = await loadCores(readFile);
const infallible = ["close", "now", "sleep", "release", "hasWriter", "isRunning"];
const opens = ["open", "createPrivate"];

/** `intercept(name, args, proceed, target)` stands in for each call; `proceed(...args)` makes the real one. */
export function watched(workspace, options, intercept, disk = new Disk([workspace]), store) {
  const wrap = (target) =>
    new Proxy(target, {
      get(_, name) {
        if (name === "target") return target;
        if (typeof target[name] !== "function") return target[name];
        const proceed = (...args) => (opens.includes(name) ? wrap(target[name](...args)) : target[name](...args));
        return infallible.includes(name) ? proceed : (...args) => intercept(name, args, proceed, target);
      },
    });
  return createTools(cores, wrap(disk), options, store);
}
