// History on disk, in the folder where the drawknife command keeps it too.
import fs from "node:fs";
import { join } from "node:path";
import { fail, type Store } from "../filesystem.js";
import { Disk } from "./disk.js";
import { system } from "./errors.js";
import { expand } from "./hidden.js";

export function diskStore(home: string): Store {
  const folder = expand("$XDG_STATE_HOME/drawknife/history", home)[0];
  // Its real path is known only once it has been made.
  const roots: string[] = [];
  return {
    fs: new Disk(roots),
    capacity: 1_000_000_000,
    open: (name) =>
      system(() => {
        if (folder === undefined) fail("no-entry");
        fs.mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
        return join((roots[0] = fs.realpathSync(folder)), name);
      }),
  };
}
