//! A change to one or more files, as bytes and names. Nothing has happened on the disk yet.

use std::collections::BTreeMap;

use super::{Leases, Original};
use crate::workspace::Place;

pub struct ChangeSet {
    pub files: Vec<FileChange>,
    /// What each absolute path that was touched will hold: one of `files`, or nothing.
    pub names: BTreeMap<String, (Place, Option<usize>)>,
    /// Removals and renames of what is on the disk, in order.
    pub moves: Vec<Move>,
    pub leases: Leases,
}

pub struct FileChange {
    /// Absent for a new file.
    pub original: Option<Original>,
    /// Absent until it is changed.
    pub content: Option<Vec<u8>>,
}

pub enum Move {
    Remove(Place),
    /// `over` says that a file is at `to`.
    Rename {
        from: Place,
        to: Place,
        over: bool,
    },
}

impl ChangeSet {
    pub fn new(leases: Leases) -> ChangeSet {
        ChangeSet { files: Vec::new(), names: BTreeMap::new(), moves: Vec::new(), leases }
    }
}

impl FileChange {
    /// What it will hold, or only the start of that if it is not [whole](FileChange::is_whole).
    pub fn bytes(&self) -> &[u8] {
        self.content.as_deref().or(self.original.as_ref().map(|original| &original.bytes[..])).unwrap_or_default()
    }

    pub fn is_whole(&self) -> bool {
        self.content.is_some() || self.original.as_ref().is_none_or(Original::is_whole)
    }
}
