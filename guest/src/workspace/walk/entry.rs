//! What a walk shows its visitor, and what comes back.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::{Kind, Place, Reader};

/// How many links are remembered, of which one may lead to a folder.
const MOST_LINKS: usize = 50;

pub struct Entry<'a> {
    /// Any place under the same root.
    pub(super) root: &'a Place,
    /// Absent unless it is open already.
    pub(super) folder: Option<&'a Descriptor>,
    pub name: &'a str,
    /// From the root.
    pub path: &'a str,
    pub kind: Kind,
}

/// What a visitor says of an entry.
pub enum Next {
    /// Go on, into it if it is a folder.
    Continue,
    /// Go on. The file was opened, and this many bytes were read.
    Read(u64),
    /// Go on, but not into it.
    Prune,
    /// Go on in another step.
    Pause,
    /// The walk is over.
    Stop,
}

/// What a search did not look at, or could not be sure of.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub ignored: u64,
    pub binary: u64,
    pub unreadable: u64,
    pub not_utf8: u64,
    /// The paths of the first few.
    pub links: Vec<String>,
    /// Ignore files, each with the reason.
    pub unusable: BTreeSet<String>,
}

impl<'a> Entry<'a> {
    /// The entry at a path from the root of `root`.
    pub fn at(root: &'a Place, path: &'a str, kind: Kind) -> Entry<'a> {
        Entry { root, folder: None, name: path.rsplit('/').next().unwrap_or(path), path, kind }
    }

    pub fn place(&self) -> Place {
        self.root.at(self.path)
    }

    pub fn open(&self) -> Result<Reader, ErrorCode> {
        match self.folder {
            Some(folder) => Reader::open_in(folder, self.name),
            None => Reader::open(&self.place()),
        }
    }
}

impl Skipped {
    pub fn link(&mut self, path: &str) {
        self.links.extend((self.links.len() < MOST_LINKS).then(|| path.into()));
    }

    /// Takes in what was skipped next.
    pub fn add(&mut self, next: Skipped) {
        self.ignored += next.ignored;
        self.binary += next.binary;
        self.unreadable += next.unreadable;
        self.not_utf8 += next.not_utf8;
        next.links.iter().for_each(|path| self.link(path));
        self.unusable.extend(next.unusable);
    }
}
