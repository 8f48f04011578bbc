//! What the model last saw of each file, so that it cannot overwrite a change that it has not seen.

use std::collections::BTreeMap;

use crate::workspace::fs::place::Mark;
use crate::workspace::{Place, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Hash(u64),
    /// Stands in for the hash of a file over the edit cap.
    SizeAndTime(Mark),
    /// Matches no file.
    Outdated,
}

impl Stamp {
    pub fn of(bytes: &[u8]) -> Stamp {
        Stamp::Hash(xxhash_rust::xxh3::xxh3_64(bytes))
    }

    pub fn of_large(status: Status) -> Stamp {
        Stamp::SizeAndTime(status.mark())
    }
}

/// Whether the model knows what a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knowledge {
    /// It does, or it has not looked and need not.
    Enough,
    Unread,
    Outdated,
}

pub struct Stamps {
    by_path: BTreeMap<String, Stamp>,
    read_before_write: bool,
}

impl Stamps {
    pub fn new(read_before_write: bool) -> Stamps {
        Stamps { by_path: BTreeMap::new(), read_before_write }
    }

    pub fn note(&mut self, place: &Place, stamp: Stamp) {
        self.by_path.insert(place.absolute(), stamp);
    }

    pub fn forget(&mut self, place: &Place) {
        self.by_path.remove(&place.absolute());
    }

    pub(in crate::workspace) fn knowledge(&self, place: &Place, current: impl FnOnce() -> Stamp) -> Knowledge {
        match self.by_path.get(&place.absolute()) {
            Some(&noted) if noted != current() => Knowledge::Outdated,
            None if self.read_before_write => Knowledge::Unread,
            _ => Knowledge::Enough,
        }
    }
}
