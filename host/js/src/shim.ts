// jco tries `WebAssembly.promising` on a dozen exports and drops the results. Where it is missing,
// V8 parses the bindings again to word each TypeError, which costs 20 ms an instance.
export const shim = { globals: { WebAssembly: Object.create(WebAssembly, { promising: { value: (same: unknown) => same } }) } };
