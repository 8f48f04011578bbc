//! One workspace's folder in the store, and the names of the files in it.

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use crate::imports::Store;
use crate::wasi::clocks::wall_clock;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::hidden::Hidden;
use crate::workspace::fs::place::{Root, nanoseconds};
use crate::workspace::{Place, list};

/// Other processes add changes and prune them, so the folder is looked at afresh this often.
const FRESH_MS: u64 = 60_000;

pub struct Shelf {
    pub store: Store,
    pub folder: Place,
    opened: u64,
    next_id: u32,
    /// Whether a process has died during a command.
    pub has_orphan: bool,
}

/// A file's name is a stem, a dot and a kind. A link belongs to the other file with its stem.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A mirror that a process held when it died.
    Orphan,
    /// A mirror that no process holds.
    Free,
    Held,
    Change,
    Link,
    /// Something that is being removed, or a later release's.
    Other,
}

impl Shelf {
    /// `workspace` is an absolute path.
    pub fn open(store: Store, workspace: &str) -> Result<Shelf, ErrorCode> {
        let folder = open_folder(store, &format!("{:016x}", xxh3_64(workspace.as_bytes())))?;
        let files = files(store, &folder);
        let has_orphan = files.iter().any(|(_, kind)| *kind == Kind::Orphan);
        let next_id = ids(&files).last().map_or(1, |id| id.saturating_add(1));
        Ok(Shelf { store, folder, opened: now(), next_id, has_orphan })
    }

    pub fn is_fresh(&self) -> bool {
        now().abs_diff(self.opened) < FRESH_MS
    }

    pub fn files(&self) -> Vec<(Place, Kind)> {
        files(self.store, &self.folder)
    }

    /// Oldest first.
    pub fn ids(&self) -> Vec<u32> {
        ids(&self.files())
    }

    pub fn change(&self, id: u32) -> Place {
        self.folder.at(&format!("{id}.change"))
    }

    /// Takes the next id that no other process has taken.
    pub fn create_change(&mut self) -> Result<(u32, Descriptor), ErrorCode> {
        loop {
            let id = self.next_id;
            self.next_id = id.checked_add(1).ok_or(ErrorCode::Overflow)?;
            match self.create(&self.change(id)) {
                Err(ErrorCode::Exist) => {}
                created => return Ok((id, created?)),
            }
        }
    }

    /// It is open only for writing.
    pub fn create(&self, file: &Place) -> Result<Descriptor, ErrorCode> {
        (self.store.staging.create_private)(&self.folder.root.folder, &file.path)
    }
}

/// A folder of the store, as a root of its own whose path is its name.
pub fn open_folder(store: Store, name: &str) -> Result<Place, ErrorCode> {
    Ok(granted((store.open)(name)?, name.into()))
}

/// A folder that the store has given, which is no preopen.
pub fn granted(folder: Descriptor, path: String) -> Place {
    let hidden = Hidden::under(&path, &[], &[]);
    Place {
        root: Rc::new(Root { folder, shown: format!("{path}/"), path, read_only: false, hidden }),
        path: String::new(),
    }
}

pub fn files(store: Store, folder: &Place) -> Vec<(Place, Kind)> {
    let kind = |name: &str| match name.split_once('.').unwrap_or_default().1 {
        "change" => Kind::Change,
        "mirror" => Kind::Free,
        kind if kind.starts_with("link-") => Kind::Link,
        kind => match kind.strip_prefix("held-") {
            Some(holder) if holder != (store.staging.caller)() && (store.staging.is_running)(holder) == Some(false) => {
                Kind::Orphan
            }
            Some(_) => Kind::Held,
            None => Kind::Other,
        },
    };
    let names = list(folder).map(|(entries, _)| entries).unwrap_or_default();
    names.iter().map(|(name, _)| (folder.at(name), kind(name))).collect()
}

fn ids(files: &[(Place, Kind)]) -> Vec<u32> {
    let changes = files.iter().filter(|(_, kind)| *kind == Kind::Change);
    let mut ids: Vec<u32> = changes.filter_map(|(file, _)| stem(file).parse().ok()).collect();
    ids.sort_unstable();
    ids
}

pub fn stem(file: &Place) -> &str {
    file.path.split('.').next().unwrap_or_default()
}

/// The file of another kind with the same stem.
pub fn sibling(file: &Place, kind: &str) -> Place {
    file.at(&format!("{}.{kind}", stem(file)))
}

pub fn link(owner: &Place, number: u64) -> Place {
    sibling(owner, &format!("link-{number}"))
}

/// Removes a file with its links, unless another process has just taken it. A kill leaves no link without an owner.
pub fn discard(file: &Place, links: &[Place]) {
    if links.is_empty() {
        let _ = file.remove();
        return;
    }
    let doomed = sibling(file, "gone");
    if file.rename(&doomed).is_ok() {
        links.iter().chain([&doomed]).for_each(|file| _ = file.remove());
    }
}

/// In milliseconds since 1970.
pub fn now() -> u64 {
    (nanoseconds(wall_clock::now()) / 1_000_000) as u64
}
