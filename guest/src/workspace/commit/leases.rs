//! The locks that one plan holds.

use std::collections::btree_map::{BTreeMap, Entry};

use super::lease::{BUSY, Lease, MILLISECOND, beside, lock_of};
use crate::Staging;
use crate::refusal::Refusal;
use crate::wasi::clocks::monotonic_clock;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::Place;

const RENEWAL: u64 = 1000 * MILLISECOND;

pub struct Leases {
    staging: Option<Staging>,
    /// By the absolute path of the lock.
    held: BTreeMap<String, Lease>,
    renewed: u64,
    took_over: bool,
}

impl Leases {
    pub fn new(staging: Option<Staging>) -> Leases {
        Leases { staging, held: BTreeMap::new(), renewed: monotonic_clock::now(), took_over: false }
    }

    /// Takes the locks of many files in the order that every process uses, so that none deadlock.
    /// Any failure but a busy lock comes again when the file is opened, and belongs to that step.
    pub fn take_in_order(&mut self, files: impl Iterator<Item = (Place, u64)>) -> Result<(), Refusal> {
        let files: BTreeMap<String, _> = files.map(|file| (file.0.absolute(), file)).collect();
        let busy = |place: &Place, taken| if taken == Err(BUSY) { Err(place.failed(BUSY)) } else { Ok(()) };
        let mut linked = BTreeMap::new();
        for (place, links) in files.values() {
            busy(place, self.take(place))?;
            // Another process's save gives a file a second name for a moment, so look again.
            if *links > 1 && place.status().is_ok_and(|status| status.is_some_and(|status| status.links > 1)) {
                linked.extend(place.identity().map(|identity| (identity, place)));
            }
        }
        linked.into_iter().try_for_each(|(identity, place)| busy(place, self.take_shared(place, identity)))
    }

    /// Leases an existing file.
    pub fn take(&mut self, file: &Place) -> Result<(), ErrorCode> {
        match self.hold(lock_of(file), self.staging) {
            // The folder takes no new file, but this one may still be written in place.
            Err(error) if forbids(error) => self.hold(shared_lock(file, file.identity()?), self.staging).map(drop),
            held => held.map(drop),
        }
    }

    /// Also takes the lock that all the names of a hard-linked file share, where that can be made.
    pub fn take_shared(&mut self, file: &Place, identity: u128) -> Result<(), ErrorCode> {
        self.hold(shared_lock(file, identity), self.staging)
            .map(drop)
            .or_else(|error| if forbids(error) { Ok(()) } else { Err(error) })
    }

    /// Takes the lock in which to stage a new file, and gives its name.
    pub fn take_new(&mut self, file: &Place) -> Result<Place, ErrorCode> {
        // The usual one is ours already if the path held another file.
        let name = if self.of(file).is_some() { beside(&lock_of(file), "new") } else { lock_of(file) };
        // Not a private file, since it gets the usual mode.
        self.hold(name, None).map(|lock| lock.place.clone())
    }

    pub fn of(&mut self, file: &Place) -> Option<&mut Lease> {
        self.named(&lock_of(file)).ok()
    }

    pub fn named(&mut self, name: &Place) -> Result<&mut Lease, ErrorCode> {
        self.held.get_mut(&name.absolute()).ok_or(BUSY)
    }

    /// Keeps a long call's locks from looking stale. It must not be called once one is published.
    pub fn keep_alive(&mut self) {
        if monotonic_clock::now() - self.renewed > RENEWAL {
            // A lock that was lost fails its check later.
            self.held.values_mut().for_each(|lock| _ = lock.renew());
            self.renewed = monotonic_clock::now();
        }
    }

    pub fn check(&self) -> Result<(), Refusal> {
        self.held.values().try_for_each(|lock| lock.check().map_err(|error| lock.place.failed(error)))
    }

    fn hold(&mut self, name: Place, staging: Option<Staging>) -> Result<&mut Lease, ErrorCode> {
        self.keep_alive();
        Ok(match self.held.entry(name.absolute()) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(slot) => slot.insert(Lease::take(name, staging, &mut self.took_over)?),
        })
    }
}

/// It lies in the workspace's own folder.
fn shared_lock(file: &Place, identity: u128) -> Place {
    lock_of(&file.at(&format!("{identity:032x}")))
}

fn forbids(error: ErrorCode) -> bool {
    matches!(error, ErrorCode::Access | ErrorCode::NotPermitted | ErrorCode::ReadOnly)
}
