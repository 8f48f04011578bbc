//! Precompiles the plugin, since the wasmtime that the tests share with the host has no compiler.

use std::path::PathBuf;
use std::{env, fs};

use wasmtime::{OptLevel, RegallocAlgorithm};

fn main() -> wasmtime::Result<()> {
    let plugin = PathBuf::from(env::var("DEP_DRAWKNIFE_COMPONENTS")?).join("drawknife-plugin.wasm");
    println!("cargo::rerun-if-changed={}", plugin.display());
    let mut config = wasmtime::Config::new();
    // The tests need right code soon, and not fast code.
    config.cranelift_opt_level(OptLevel::None).cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass);
    let compiled = wasmtime::Engine::new(&config)?.precompile_component(&fs::read(plugin)?)?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("drawknife-plugin.cwasm"), compiled)?)
}
