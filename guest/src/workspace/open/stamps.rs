//! What the model last saw of each file, so that it cannot overwrite a change that it has not seen.

use std::collections::BTreeMap;

use crate::workspace::commit::Original;
use crate::workspace::fs::Spellings;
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

    pub fn of_original(file: &Original) -> Stamp {
        if file.is_whole() { Stamp::of(&file.bytes) } else { Stamp::of_large(file.status) }
    }

    pub fn of_large(status: Status) -> Stamp {
        Stamp::SizeAndTime(status.mark())
    }
}

/// Whether the model knows what a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knowledge {
    Current,
    Unread,
    Outdated,
}

#[derive(Default)]
pub struct Stamps {
    by_path: BTreeMap<String, Stamp>,
    spellings: Spellings,
}

impl Stamps {
    pub fn note(&mut self, place: &Place, stamp: Stamp) {
        let place = self.spellings.of(place).clone();
        self.spellings.add(&place);
        self.by_path.insert(place.absolute(), stamp);
    }

    pub fn forget(&mut self, place: &Place) {
        self.by_path.remove(&place.absolute());
    }

    pub(in crate::workspace) fn knowledge(&self, place: &Place, current: impl FnOnce() -> Stamp) -> Knowledge {
        match self.by_path.get(&self.spellings.of(place).absolute()) {
            Some(&noted) if noted != current() => Knowledge::Outdated,
            Some(_) => Knowledge::Current,
            None => Knowledge::Unread,
        }
    }
}
