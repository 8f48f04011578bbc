// The `aids` import: the component that has the parsers and codecs, loaded when a call first needs it.
import { instantiate, type AidsProvider } from "./generated/aids.js";
import { shim } from "./shim.js";

type Exports = Pick<AidsProvider["aids"], "parse" | "shrink">;

/** Calls wait this long for the download, and one that fails is not tried again for this long. */
const PATIENCE_MS = 15_000;
const REST_MS = 60_000;

/** It keeps nothing between calls, so every conversation shares one. */
export class Aids {
  /** Present while calls must wait. It never rejects. */
  loading?: Promise<unknown>;
  #module?: WebAssembly.Module;
  #instance?: Exports;
  #restsUntil = 0;

  /** Where `load` need not wait, no call is made twice. */
  constructor(private readonly load: () => WebAssembly.Module | Promise<WebAssembly.Module>) {}

  readonly imports: Exports = {
    parse: (...args) => this.#call((aids) => aids.parse(...args)),
    shrink: (...args) => {
      try {
        return this.#call((aids) => aids.shrink(...args));
      } finally {
        this.#instance = undefined; // An instance never gives memory back.
      }
    },
  };

  /** A `failure` is thrown, as jco has it. */
  #call<T>(action: (aids: Exports) => T): T {
    try {
      if (!this.#module && Date.now() >= this.#restsUntil) this.#beginLoading();
      const module = this.#module;
      if (module) return action((this.#instance ??= instantiate(() => module, {}, undefined, { shim }).aids));
    } catch {
      this.#instance = undefined;
    }
    throw this.loading ? "loading" : "failed";
  }

  #beginLoading(): void {
    this.#restsUntil = Date.now() + REST_MS;
    const loaded = this.load();
    if (loaded instanceof WebAssembly.Module) return void (this.#module = loaded);
    let timer: ReturnType<typeof setTimeout>;
    this.loading = new Promise((done) => {
      timer = setTimeout(done, PATIENCE_MS);
      (loaded as Promise<WebAssembly.Module>).then((module) => done((this.#module = module)), done);
    }).finally(() => {
      clearTimeout(timer);
      this.loading = undefined;
    });
  }
}
