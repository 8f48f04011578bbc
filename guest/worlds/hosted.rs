//! The component inside the Rust and JavaScript hosts.

#![cfg(target_family = "wasm")]

mod agent;
mod typed;

use drawknife::tools::{changes, ignore_files};
use drawknife_guest::wasi::filesystem::types::Descriptor;
use drawknife_guest::{IgnoreFiles, Imports, Reply, Settings, Staging, Watcher};
use exports::drawknife::tools::search;
use typed::with_session;

agent::bindings!("drawknife:tools/hosted", "wasi:filesystem/types@0.2.12": drawknife_guest::wasi::filesystem::types);

struct Component;
export!(Component);

fn defaults() -> Settings {
    Settings::default()
}

fn imports() -> Imports {
    use drawknife::tools::staging::{commit, create, imitate};
    Imports {
        staging: Some(Staging { create, imitate, commit }),
        watcher: Some(|| Box::new(changes::Watcher::new())),
        ignore_files: Some(IgnoreFiles { read: ignore_files::read, global: ignore_files::global }),
    }
}

impl Watcher for changes::Watcher {
    fn watch(&self, folder: &Descriptor) -> Option<u32> {
        self.watch(folder).ok()
    }

    fn forget(&self, folder: u32) {
        self.forget(folder)
    }

    fn drain(&self) -> Option<Vec<(u32, String)>> {
        Some(self.drain()?.into_iter().map(|change| (change.folder, change.name)).collect())
    }
}

impl search::Guest for Component {
    fn begin(name: String, arguments: String) -> Result<Vec<u8>, String> {
        with_session(|session| session.begin_search(&name, &arguments))
    }

    fn scan(piece: Vec<u8>) -> (Vec<u8>, Vec<Vec<u8>>) {
        with_session(|session| session.scan(&piece))
    }

    fn add(findings: Vec<u8>) -> bool {
        with_session(|session| session.add_findings(&findings))
    }

    fn finish() -> Reply {
        with_session(|session| session.finish_search())
    }
}
