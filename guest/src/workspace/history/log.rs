//! A workspace's changes in order, and which of them are this conversation's.

use std::collections::{BTreeMap, BTreeSet};

use super::prune::{Tally, on_disk};
use super::reach::Reach;
use super::record::Record;
use super::shelf::Shelf;
use super::source::Source;
use crate::change::{Cause, Flaw, Step};
use crate::imports::Store;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::paths::within;

pub struct Log {
    pub store: Store,
    pub reach: Reach,
    pub tally: Tally,
    shelf: Option<Shelf>,
    /// The ids of this instance's changes, with their times, since an id is free again once all are pruned.
    own: BTreeMap<u32, u64>,
    /// For each of its changes that could not be written, the id of its change before that.
    pub unwritten: Vec<u32>,
    /// The id of its last change, if that was written.
    pub last_written: Option<u32>,
}

/// A change as a walk back through the log meets it.
pub struct Found {
    pub id: u32,
    pub record: Result<Record, Flaw>,
    pub is_undone: bool,
    pub is_own: bool,
}

impl Log {
    pub fn new(store: Store, reach: Reach) -> Log {
        Log {
            store,
            reach,
            tally: Tally::default(),
            shelf: None,
            own: BTreeMap::new(),
            unwritten: Vec::new(),
            last_written: None,
        }
    }

    pub fn shelf(&mut self) -> Result<&mut Shelf, ErrorCode> {
        let shelf = self.shelf.take().filter(Shelf::is_fresh);
        Ok(self.shelf.insert(shelf.map_or_else(|| Shelf::open(self.store, &self.reach.workspaces[0].path), Ok)?))
    }

    /// For when the folder may have been removed.
    pub fn reopen(&mut self) -> Result<&mut Shelf, ErrorCode> {
        self.shelf = None;
        self.shelf()
    }

    pub fn write(&mut self, cause: Cause, steps: Vec<Step<Source>>) -> Result<Record, ErrorCode> {
        let repositories = self.reach.repositories.iter().map(|root| root.path.clone());
        let repositories =
            repositories.filter(|path| steps.iter().any(|step| within(path, &step.path).is_some())).collect();
        let (id, file) = self.shelf()?.create_change().or_else(|_| self.reopen()?.create_change())?;
        let record = Record::write(self.shelf()?, id, file, cause, repositories, steps)?;
        self.tally.add(self.store, &record.place, on_disk(record.size));
        Ok(record)
    }

    /// Notes a change that this instance has made.
    pub fn claim(&mut self, written: &Result<Record, ErrorCode>, undoes: Option<u32>) {
        self.last_written = written.as_ref().ok().map(|record| record.id);
        match (written, undoes) {
            (Ok(record), _) => drop(self.own.insert(record.id, record.entry.cause.time)),
            (Err(_), Some(undone)) => drop(self.own.remove(&undone)),
            (Err(_), None) => self.unwritten.push(self.own.keys().last().copied().unwrap_or(0)),
        }
    }

    pub fn first_own(&self) -> Option<u32> {
        self.own.keys().next().copied()
    }

    /// The changes from `first` on, newest first.
    pub fn back_to(&mut self, first: u32) -> Result<impl Iterator<Item = Found>, ErrorCode> {
        let ids = self.shelf()?.ids();
        let (shelf, own, mut undone) = (self.shelf.as_ref().expect("it is open"), &self.own, BTreeSet::new());
        Ok(ids.into_iter().rev().take_while(move |id| *id >= first).filter_map(move |id| {
            let record = match Record::read(shelf, id) {
                // It is being written, or its writer died before it changed anything.
                Err(Flaw::Unfinished) if !own.contains_key(&id) => return None,
                record => record.transpose()?,
            };
            let (cause, is_undone) = (record.as_ref().ok().map(|record| &record.entry.cause), undone.contains(&id));
            undone.extend(cause.and_then(|cause| cause.undoes).filter(|_| !is_undone));
            let is_own = own.get(&id).is_some_and(|time| cause.is_none_or(|cause| cause.time == *time));
            Some(Found { id, record, is_undone, is_own })
        }))
    }
}
