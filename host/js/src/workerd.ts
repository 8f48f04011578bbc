// The entry for workerd, which compiles no WebAssembly at run time and so imports it.
import { Aids } from "./aids.js";
import core from "./generated/component.core.wasm";
import core2 from "./generated/component.core2.wasm";
import core3 from "./generated/component.core3.wasm";
import { openMemory } from "./memory-tools.js";
import type { MemoryOptions, MemoryTools } from "./types.js";

export { Refusal } from "./refusal.js";
export type * from "./types.js";

const cores = {
  modules: { "component.core.wasm": core, "component.core2.wasm": core2, "component.core3.wasm": core3 },
  // Imported late, so that a worker may leave it out.
  aids: new Aids(async () => (await import("./generated/aids.core.wasm")).default as unknown as WebAssembly.Module),
};

/** Open the tools on files in memory. */
export async function open(options: MemoryOptions): Promise<MemoryTools> {
  return openMemory(cores, options);
}
