//! The components and their WIT, for other hosts.

use std::path::Path;
use std::{fs, io};

/// `drawknife.wasm`: the tools as a command, for the wasmtime CLI and any WASI 0.2 host.
pub static COMMAND_COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/drawknife.wasm"));

/// `drawknife-plugin.wasm`: the typed tools alone, for runtimes that make a tool of every export.
pub static PLUGIN_COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/drawknife-plugin.wasm"));

/// `drawknife-hosted.wasm`: the component that this crate runs, for hosts that provide `staging`.
pub static HOSTED_COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/drawknife-hosted.wasm"));

/// `drawknife-aids.wasm`: the parsers and image codecs that the hosted component imports.
pub static AIDS_COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/drawknife-aids.wasm"));

macro_rules! with_contents {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../", $path)))),*] };
}

/// Writes `drawknife.wasm`, `drawknife-plugin.wasm` and `wit/` into `folder`, making it if need be.
///
/// # Errors
/// Any failure to write there.
pub fn export(folder: &Path) -> io::Result<()> {
    let wit = with_contents![
        "wit/agent.wit",
        "wit/aids.wit",
        "wit/changes.wit",
        "wit/history.wit",
        "wit/ignore-files.wit",
        "wit/staging.wit",
        "wit/store.wit",
        "wit/tools.wit",
        "wit/worlds.wit",
        "wit/deps/cli.wit",
        "wit/deps/clocks.wit",
        "wit/deps/filesystem.wit",
        "wit/deps/io.wit",
        "wit/deps/random.wit",
        "wit/deps/sockets.wit"
    ];
    fs::create_dir_all(folder.join("wit/deps"))?;
    for (path, text) in wit {
        fs::write(folder.join(path), text)?;
    }
    fs::write(folder.join("drawknife.wasm"), COMMAND_COMPONENT)?;
    fs::write(folder.join("drawknife-plugin.wasm"), PLUGIN_COMPONENT)
}
