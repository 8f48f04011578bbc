//! `drawknife-plugin.wasm`: the typed functions alone.

#![cfg(target_family = "wasm")]

mod typed;

// The library brings the imports.
wit_bindgen::generate!({ path: "../wit", world: "drawknife:tools/tools" });

struct Component;
export!(Component);

fn defaults() -> drawknife_guest::Settings {
    drawknife_guest::Settings::default()
}

fn imports() -> drawknife_guest::Imports {
    drawknife_guest::Imports::default()
}
