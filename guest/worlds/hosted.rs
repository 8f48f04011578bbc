//! The component inside the Rust and JavaScript hosts.

#![cfg(target_family = "wasm")]

mod agent;
mod history;
mod typed;

use drawknife::tools::{aids, changes, ignore_files, staging};
use drawknife_guest::wasi::filesystem::types::Descriptor;
use drawknife_guest::{Aids, IgnoreFiles, Imports, Reply, Settings, Staging, Unaided, Venue, Watcher};
use exports::drawknife::tools::{index, search};
use typed::with_session;

agent::bindings!("drawknife:tools/hosted", "wasi:filesystem/types@0.2.12": drawknife_guest::wasi::filesystem::types);

struct Component;
export!(Component);

const STAGING: Staging = Staging {
    make_private_folder: staging::make_private_folder,
    create_private: staging::create_private,
    make_link: staging::make_link,
    set_mode: staging::set_mode,
    imitate: staging::imitate,
    start_sync: staging::start_sync,
    check_writable: staging::check_writable,
    has_writer: staging::has_writer,
    caller: staging::caller,
    is_running: staging::is_running,
    cancelled: staging::cancelled,
    commit: staging::commit,
};

fn defaults() -> Settings {
    Settings::default()
}

fn imports() -> Imports {
    Imports {
        aids: Some(Aids {
            parse: |path, text| Ok(aids::parse(path, text)?.map(|fault| (fault.line, fault.message))),
            shrink: |image, most_side, most_bytes| Ok(aids::shrink(image, most_side, most_bytes)?),
        }),
        staging: Some(STAGING),
        watcher: Some(|| Box::new(changes::Watcher::new())),
        ignore_files: Some(IgnoreFiles { read: ignore_files::read, global: ignore_files::global }),
        store: history::store(STAGING),
    }
}

impl From<aids::Failure> for Unaided {
    fn from(failure: aids::Failure) -> Unaided {
        match failure {
            aids::Failure::Failed => Unaided::Failed,
            aids::Failure::Loading => Unaided::Loading,
        }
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
    fn begin(name: String, arguments: String) -> Result<search::Piece, String> {
        with_session(|session| session.begin_search(&name, &arguments)).map(piece)
    }

    fn scan(work: Vec<u8>) -> (Vec<u8>, Vec<search::Piece>) {
        let (findings, rest) = with_session(|session| session.scan(&work));
        (findings, rest.into_iter().map(piece).collect())
    }

    fn add(findings: Vec<u8>) -> bool {
        with_session(|session| session.add_findings(&findings))
    }

    fn finish() -> Reply {
        with_session(|session| session.finish_search())
    }
}

impl index::Guest for Component {
    fn catch_up(sweep: bool) {
        with_session(|session| session.index().catch_up(sweep))
    }

    fn tend(read: bool) -> bool {
        with_session(|session| session.index().tend(read))
    }

    fn narrow(name: String, arguments: String, work: Vec<u8>) -> Option<Vec<search::Piece>> {
        Some(with_session(|session| session.narrow(&name, &arguments, &work))?.into_iter().map(piece).collect())
    }
}

fn piece((work, venue): (Vec<u8>, Venue)) -> search::Piece {
    let venue = match venue {
        Venue::Any => search::Venue::Any,
        Venue::Index => search::Venue::Index,
        Venue::Alone => search::Venue::Alone,
    };
    search::Piece { work, venue }
}
