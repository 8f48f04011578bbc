// One conversation's instance of the component, replaced if it traps.
import type { Aids } from "./aids.js";
import type { Filesystem, Store } from "./filesystem.js";
import { instantiate, type ImportObject, type Hosted } from "./generated/component.js";
import type { Offer, Settings } from "./generated/interfaces/exports/drawknife-tools-agent.js";
import { Refusal } from "./refusal.js";
import { shim } from "./shim.js";
import { imports } from "./wasi.js";

export interface Cores {
  /** The component's compiled core modules, by file name. */
  modules: Record<string, WebAssembly.Module>;
  aids: Aids;
}

export class Guest {
  readonly offer: Offer;
  #instance?: Hosted;

  constructor(
    private readonly cores: Cores,
    private readonly fs: Filesystem,
    private readonly settings: Settings,
    private readonly store?: Store,
  ) {
    this.#instance = this.#instantiate();
    this.offer = this.run(({ agent }) => agent.configure(settings));
  }

  /** Like `run`, for a tool. One that needs the aids while they load changes nothing, and is run again in its turn. */
  async call<T>(action: (instance: Hosted) => T): Promise<T> {
    const { aids } = this.cores;
    if (!aids.loading) {
      try {
        const result = this.run(action);
        if (!aids.loading) return result;
      } catch (error) {
        if (!aids.loading) throw error;
      }
    }
    await aids.loading;
    return this.run(action);
  }

  /** Call into the component. Both its refusals and its traps are thrown as a `Refusal`. */
  run<T>(action: (instance: Hosted) => T): T {
    try {
      if (!this.#instance) {
        this.#instance = this.#instantiate();
        this.#instance.agent.configure(this.settings);
      }
      return action(this.#instance);
    } catch (error) {
      if (typeof error === "string") throw new Refusal(error);
      this.#instance?._util.stop(); // Closes the descriptors that it held.
      this.#instance = undefined;
      const cause = String(error).slice(0, 200);
      const advice = "a change may or may not have been saved, so look at the file before trying again";
      throw new Refusal(`[the tool trapped (${cause}) and was restarted; ${advice}]`, { cause: error });
    } finally {
      this.fs.release();
      this.store?.fs.release();
    }
  }

  #instantiate(): Hosted {
    // The generated type asks for all of WASI's filesystem, but the component imports only what it calls.
    const provided = { ...imports(this.fs, this.settings, this.store), "drawknife:tools/aids": this.cores.aids.imports };
    return instantiate((name) => this.cores.modules[name]!, provided as unknown as ImportObject, undefined, { shim });
  }
}
