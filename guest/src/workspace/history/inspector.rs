//! Looks at paths that history has noted, any of whose folders may since have become a link.

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use crate::change::{State, Why};
use crate::imports::{Facts, Store};
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags};
use crate::workspace::Place;
use crate::workspace::fs::place::open_folder_in;
use crate::workspace::paths::within;

/// Quickest when it is given paths in order.
pub struct Inspector {
    store: Store,
    /// The last folder that it looked in.
    folder: Option<(Place, Descriptor)>,
}

impl Inspector {
    pub fn new(store: Store) -> Inspector {
        Inspector { store, folder: None }
    }

    /// Absent if nothing is there, or if there is no way there but through a link.
    pub fn facts(&mut self, place: &Place) -> Result<Option<Facts>, ErrorCode> {
        let inspect = self.store.inspect;
        match self.enter(place) {
            Err(ErrorCode::NoEntry | ErrorCode::NotDirectory | ErrorCode::Loop) => Ok(None),
            folder => inspect(folder?, place.name()),
        }
    }

    pub fn open(&mut self, place: &Place) -> Result<Descriptor, ErrorCode> {
        self.enter(place)?.open_at(PathFlags::empty(), place.name(), OpenFlags::empty(), DescriptorFlags::READ)
    }

    /// The folder that `place` is in.
    fn enter<'a>(&'a mut self, place: &'a Place) -> Result<&'a Descriptor, ErrorCode> {
        let parent = place.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        let last = self.folder.as_ref().filter(|(last, _)| Rc::ptr_eq(&last.root, &place.root));
        let below = last.and_then(|(last, folder)| Some((folder, within(&last.path, parent)?)));
        let (start, rest) = below.unwrap_or((&place.root.folder, parent));
        let mut opened = None;
        for name in rest.split_terminator('/') {
            opened = Some(open_folder_in(opened.as_ref().unwrap_or(start), name)?);
        }
        if let Some(folder) = opened {
            self.folder = Some((place.at(parent), folder));
        }
        Ok(self.folder.as_ref().filter(|_| !parent.is_empty()).map_or(&place.root.folder, |(_, folder)| folder))
    }
}

impl Facts {
    /// A file's bytes are given as their number.
    pub(super) fn state(&self) -> State<u64> {
        let mode = Some(self.mode & 0o7777);
        match (self.mode & 0o170_000, &self.target) {
            (0o100_000, _) => State::File { mode, bytes: self.size },
            (0o040_000, _) => State::Folder { mode },
            (_, Some(target)) => State::Link { target: target.clone() },
            _ => self.unkept(Why::Special),
        }
    }

    pub(super) fn unkept<B>(&self, why: Why) -> State<B> {
        State::Unkept { why, stamp: self.stamp() }
    }

    /// The same after a rename, and for a folder whatever happens in it.
    pub(super) fn stamp(&self) -> u64 {
        match self.mode & 0o170_000 {
            0o040_000 => self.identity,
            _ => xxh3_64([self.identity, self.size, self.modified].map(u64::to_le_bytes).as_flattened()),
        }
    }
}
