# From the repository's root, after `npm run build`: npx workerd serve host/js/examples/edge/config.capnp
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "main", worker = .worker)],
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "main")],
);

const worker :Workerd.Worker = (
  compatibilityDate = "2025-01-01",
  modules = [
    (name = "worker.js", esModule = embed "worker.js"),
    (name = "drawknife", esModule = embed "../../dist/workerd.js"),
    (name = "generated/component.core.wasm", wasm = embed "../../dist/generated/component.core.wasm"),
    (name = "generated/component.core2.wasm", wasm = embed "../../dist/generated/component.core2.wasm"),
    (name = "generated/component.core3.wasm", wasm = embed "../../dist/generated/component.core3.wasm"),
    (name = "generated/aids.core.wasm", wasm = embed "../../dist/generated/aids.core.wasm"),
  ],
);
