//! Keeping others off a file: other drawknives by a lease, and other programs by waiting for them.
//!
//! A change holds the work folder of its workspace, where the next start looks, and that of each
//! file's own folder, which a drawknife in a nested workspace takes too.

use std::collections::BTreeMap;

use super::Lease;
use super::marks::Marks;
use super::system::System;
use super::turn::{MILLISECOND, Wait, forbids};
use super::work_folder::WorkFolder;
use crate::refusal::{PathProblem, Refusal};
use crate::wasi::clocks::monotonic_clock;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::{Kind, Place, Workspace};

const PATIENCE_WITH_WRITER: u64 = 1000 * MILLISECOND;

impl Workspace {
    /// Waits for the turn to change these places. More can be added later, but two processes that
    /// do so in different orders may wait on each other until one is refused.
    pub(in crate::workspace) fn lease<'a>(
        &mut self,
        places: impl IntoIterator<Item = &'a Place>,
    ) -> Result<Lease, Refusal> {
        if self.read_only {
            return Err(Refusal::ReadOnly);
        }
        let places: Vec<_> = places.into_iter().collect();
        let mut lease = Lease::new(System(self.imports.staging));
        lease.changing = places.iter().map(|place| place.absolute()).collect();
        let mut folders = BTreeMap::new();
        for place in places {
            for folder in [place.at(""), lasting_folder(&lease, place).map_err(|error| place.failed(error))?] {
                folders.entry((!folder.path.is_empty(), folder.absolute())).or_insert((folder, place));
            }
        }
        for (folder, place) in folders.into_values() {
            let held = self.hold(&mut lease, &folder);
            lease.keep_alive()?;
            held.map(drop).map_err(|error| place.failed(error))?;
        }
        Ok(lease)
    }

    /// The turn to change one file, which will most likely be renamed over.
    pub(in crate::workspace) fn lease_alone(&mut self, file: &Place) -> Result<Lease, Refusal> {
        let mut lease = Lease::new(System(self.imports.staging));
        lease.marks = self.shelf().and_then(|shelf| Marks::take(lease.system, &lease.holder, &shelf, file));
        if lease.marks.is_some() { Ok(lease) } else { self.lease([file]) }
    }

    /// Comes before a file is read in order to be changed.
    pub(in crate::workspace) fn claim(&mut self, lease: &mut Lease, file: &Place) -> Result<(), Refusal> {
        if !lease.is_marked_for(file) {
            self.work_folder(lease, file)?;
        }
        // A rename would work all the same.
        lease.system.check_writable(file).map_err(|error| file.failed(error))?;
        wait_for_writers(lease, file)
    }

    /// Where the files for a change to `place` go. With `false`, its own folder takes no new file.
    pub(super) fn work_folder(&mut self, lease: &mut Lease, place: &Place) -> Result<(WorkFolder, bool), Refusal> {
        lease.marks = None;
        let mut find = || {
            let outer = self.hold(lease, &place.at(""))?;
            match self.hold(lease, &lasting_folder(lease, place)?)? {
                Ok(own) => Ok((own, true)),
                Err(_) => outer.map(|outer| (outer, false)),
            }
        };
        let found = find();
        lease.keep_alive()?;
        found.map_err(|error| place.failed(error))
    }

    /// The inner error says why the folder takes no work folder.
    fn hold(&mut self, lease: &mut Lease, folder: &Place) -> Result<Result<WorkFolder, ErrorCode>, ErrorCode> {
        if let Some(known) = lease.ready.get(&folder.absolute()) {
            return Ok(known.clone());
        }
        lease.failure.map_or(Ok(()), Err)?;
        let work = WorkFolder::of(folder);
        let outcome = match lease.take(&work, Wait::ForTurn) {
            Err(error) if forbids(error) => Err(error),
            found => {
                let mended = found.and_then(|found| self.mend(lease, &work, found));
                Ok(mended.inspect_err(|&error| lease.failure = Some(error)).map(|()| work)?)
            }
        };
        lease.ready.insert(folder.absolute(), outcome.clone());
        Ok(outcome)
    }
}

/// The nearest folder above `place` that is there now, will stay, and is not git's.
fn lasting_folder(lease: &Lease, place: &Place) -> Result<Place, ErrorCode> {
    let mut folder = place.at("");
    for name in place.parent().path.split('/').filter(|name| !name.is_empty()) {
        let inner = folder.join(name);
        if name == ".git" || lease.changing.contains(&inner.absolute()) {
            break;
        }
        folder = inner;
    }
    while !folder.path.is_empty()
        && !lease.ready.contains_key(&folder.absolute())
        && folder.status()?.is_none_or(|status| status.kind != Kind::Folder)
    {
        folder = folder.parent();
    }
    Ok(folder)
}

/// What a program writes to a file after it was replaced is lost.
pub(super) fn wait_for_writers(lease: &mut Lease, file: &Place) -> Result<(), Refusal> {
    let began = monotonic_clock::now();
    while lease.system.has_writer(file) {
        let waited = monotonic_clock::now() - began;
        if waited > PATIENCE_WITH_WRITER {
            return Err(file.refuse(PathProblem::OpenForWriting));
        }
        lease.keep_alive()?;
        monotonic_clock::subscribe_duration(MILLISECOND + waited / 8).block();
    }
    Ok(())
}
