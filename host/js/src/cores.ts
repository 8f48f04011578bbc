import { Aids } from "./aids.js";
import type { Cores } from "./guest.js";

// Spelt out, so that bundlers can find the files.
const urls = {
  "component.core.wasm": () => new URL("./generated/component.core.wasm", import.meta.url),
  "component.core2.wasm": () => new URL("./generated/component.core2.wasm", import.meta.url),
  "component.core3.wasm": () => new URL("./generated/component.core3.wasm", import.meta.url),
};
const aidsUrl = () => new URL("./generated/aids.core.wasm", import.meta.url);

let loading: Promise<Cores> | undefined;

/**
 * Compiles the component on first use. A failure is not remembered, so that a later `open` can succeed.
 * `readNow` is for a host that can read a file without waiting.
 */
export function loadCores(read: (url: URL) => Promise<BufferSource>, readNow?: (url: URL) => BufferSource): Promise<Cores> {
  const compile = async (url: () => URL) => WebAssembly.compile(await read(url()));
  const loadAids = () => (readNow ? new WebAssembly.Module(readNow(aidsUrl())) : compile(aidsUrl));
  return (loading ??= Promise.all(Object.entries(urls).map(async ([name, url]) => [name, await compile(url)] as const)).then(
    (modules) => ({ modules: Object.fromEntries(modules), aids: new Aids(loadAids) }),
    (error: unknown) => {
      loading = undefined;
      throw error;
    },
  ));
}
