//! One call's turn in each work folder that it needs. Dropping it ends them all.
//!
//! No descriptor stays open, since one call may change files in thousands of folders.

use std::collections::{BTreeMap, BTreeSet};

use super::marks::Marks;
use super::system::{self, System, create};
use super::turn::{BUSY, Found, MILLISECOND, Turn, Wait};
use super::work_folder::{FOLDERS, LEASE, WorkFolder};
use crate::refusal::Refusal;
use crate::wasi::clocks::{monotonic_clock, wall_clock};
use crate::wasi::filesystem::types::{DescriptorFlags, ErrorCode, OpenFlags};
use crate::workspace::Place;
use crate::workspace::fs::place::{nanoseconds, write_all};
use crate::workspace::paths::within;

const RENEWAL: u64 = 1000 * MILLISECOND;

pub struct Lease {
    pub(super) system: System,
    pub(super) holder: String,
    /// The turn is held by these alone, until a work folder is needed.
    pub(super) marks: Option<Marks>,
    /// The first is the anchor.
    pub(super) held: Vec<WorkFolder>,
    /// By absolute path, the work folder of each folder that is ready for a change, or why it has none.
    pub(super) ready: BTreeMap<String, Result<WorkFolder, ErrorCode>>,
    /// The absolute paths that may change. No work folder lies in one.
    pub(super) changing: BTreeSet<String>,
    /// A record may be on the disk, so our files stay for its recovery.
    pub(super) is_unsettled: bool,
    /// Why a turn could not be had. The rest of a batch does not wait again.
    pub(super) failure: Option<ErrorCode>,
    hidden: BTreeSet<String>,
    /// The length of the anchor's list of folders.
    listed: u64,
    renewed: u64,
}

impl Lease {
    pub(super) fn new(system: System) -> Lease {
        let renewed = monotonic_clock::now();
        let holder = format!("{}.{:x}", system.caller(), nanoseconds(wall_clock::now()) as u64 ^ renewed << 20);
        let (held, ready, changing, hidden) = Default::default();
        Lease {
            system,
            holder,
            marks: None,
            held,
            ready,
            changing,
            is_unsettled: false,
            failure: None,
            hidden,
            listed: 0,
            renewed,
        }
    }

    /// For each round of a long loop: keeps the lease from looking stale, and ends a call that was cancelled.
    pub fn keep_alive(&mut self) -> Result<(), Refusal> {
        if self.system.is_cancelled() { Err(Refusal::Cancelled) } else { self.renew() }
    }

    pub(super) fn renew(&mut self) -> Result<(), Refusal> {
        renew(&self.held, &self.holder, &mut self.renewed)
    }

    /// Refuses if a turn was taken over.
    pub(super) fn check(&self) -> Result<(), Refusal> {
        self.held.iter().try_for_each(|folder| self.check_in(folder))
    }

    pub(super) fn check_marks(&self) -> Result<(), Refusal> {
        self.marks.as_ref().filter(|marks| !marks.are_ours()).map_or(Ok(()), |marks| Err(marks.file.failed(BUSY)))
    }

    pub(super) fn is_marked_for(&self, file: &Place) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.file == *file)
    }

    pub(super) fn check_in(&self, folder: &WorkFolder) -> Result<(), Refusal> {
        let is_there = system::exists(&folder.file(&self.holder, LEASE));
        is_there.and_then(|is| if is { Ok(()) } else { Err(BUSY) }).map_err(|error| folder.0.parent().failed(error))
    }

    pub(super) fn take(&mut self, folder: &WorkFolder, wait: Wait) -> Result<Found, ErrorCode> {
        let is_anchor = self.held.first().is_some_and(|anchor| anchor.0.absolute() == folder.0.absolute());
        // It is listed before it exists, so that the next start finds whatever a crash leaves.
        if let Some(anchor) = self.held.first().filter(|_| !is_anchor).cloned() {
            self.hide_from_git(&anchor)?;
            let line = serde_json::Value::from(name_from(&anchor, &folder.0.parent())).to_string() + "\n";
            let list = anchor.file(&self.holder, FOLDERS);
            let file = if self.listed == 0 { create(&list) } else { list.open_to_change() };
            let (file, offset) = (file?, self.listed);
            self.listed += line.len() as u64;
            write_all(&file, line.as_bytes(), offset)?;
        }
        let (system, holder) = (self.system, &self.holder);
        let goes_on = || !system.is_cancelled() && renew(&self.held, holder, &mut self.renewed).is_ok();
        let found = Turn { system, folder, holder }.take(wait, goes_on)?;
        self.held.extend((!is_anchor).then(|| folder.clone()));
        Ok(found)
    }

    /// Must come before any content goes into the folder.
    pub(super) fn hide_from_git(&mut self, folder: &WorkFolder) -> Result<(), ErrorCode> {
        if !self.hidden.contains(&folder.0.absolute()) {
            folder.hide_from_git()?;
            self.hidden.insert(folder.0.absolute());
        }
        Ok(())
    }
}

fn renew(held: &[WorkFolder], holder: &str, renewed: &mut u64) -> Result<(), Refusal> {
    if monotonic_clock::now() - *renewed > RENEWAL {
        for folder in held {
            let lease = folder.file(holder, LEASE).open(OpenFlags::empty(), DescriptorFlags::WRITE);
            // After any other failure it may still be ours.
            if lease.and_then(|lease| lease.set_size(0)) == Err(ErrorCode::NoEntry) {
                return Err(folder.0.parent().failed(BUSY));
            }
        }
        *renewed = monotonic_clock::now();
    }
    Ok(())
}

/// How an anchor's files name a place: from its own folder if they can, so that the workspace may move.
pub(super) fn name_from(anchor: &WorkFolder, place: &Place) -> String {
    let path = place.absolute();
    within(&anchor.0.parent().absolute(), &path).unwrap_or(&path).to_owned()
}

impl Drop for Lease {
    fn drop(&mut self) {
        // What cannot be removed is left to the next call, which finds it from the anchor.
        let mut is_clear = true;
        while let Some(folder) = self.held.pop() {
            let _ = self.renew();
            let leave = || folder.leave(&self.holder, self.is_unsettled || (self.held.is_empty() && !is_clear));
            is_clear &= leave().or_else(|_| leave()).is_ok();
        }
    }
}
