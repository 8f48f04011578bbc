//! Taking the steps of a staged change.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3Default;

use super::Lease;
use super::claim::wait_for_writers;
use super::record;
use super::rollback::Rollback;
use super::stage::{Planned, Staged};
use super::step::{Action, Fingerprint, NEW, Step};
use super::system::open;
use super::turn::BUSY;
use crate::note::Note;
use crate::refusal::{PathProblem, Refusal};

impl Staged<'_> {
    /// Gives what the reply must tell.
    pub fn apply(self, lease: &mut Lease) -> Result<Vec<Note>, Refusal> {
        if self.needs_record() { self.apply_recorded(lease) } else { self.apply_alone(lease) }.map(|()| self.notes)
    }

    fn apply_alone(&self, lease: &mut Lease) -> Result<(), Refusal> {
        // Whoever takes the turn over after this clears the staged file first.
        lease.check()?;
        // The bytes are compared while the disk is busy, if the file's times can vouch for them afterwards.
        let old = self.planned.first().filter(|planned| planned.imitates).and_then(|planned| planned.old);
        let compared = old.zip(self.open.first()).filter(|(old, (_, new))| old.is_older_than(new));
        compared.map_or(Ok(()), |(old, _)| old.check_bytes())?;
        self.sync(lease)?;
        self.take_steps(lease, compared.is_some())
    }

    fn apply_recorded(&self, lease: &mut Lease) -> Result<(), Refusal> {
        self.sync(lease)?;
        // A failure is better found before the first step.
        for old in self.planned.iter().filter_map(|planned| planned.old) {
            old.check_status().and(lease.keep_alive())?;
        }
        let (steps, anchor) = (self.describe(lease)?, lease.held[0].clone());
        let landed = record::write(lease, &steps)
            .and_then(|()| self.take_steps(lease, false))
            .and_then(|()| record::settle(lease, &anchor, &steps));
        match landed {
            Err(cause) if lease.is_unsettled => return Err(take_back(lease, steps, cause)),
            landed => landed?,
        }
        // Whoever took the turn over before the record went may be taking it all back.
        if is_lost(lease) {
            let unrestored = steps.iter().map(|step| step.place.shown()).collect();
            return Err(Refusal::NotUndone { cause: anchor.0.parent().failed(BUSY).into(), unrestored });
        }
        lease.is_unsettled = false;
        Ok(())
    }

    fn take_steps(&self, lease: &mut Lease, is_compared: bool) -> Result<(), Refusal> {
        lease.keep_alive()?;
        lease.system.forbid_interruption();
        for planned in &self.planned {
            let step = &planned.step;
            self.check(lease, planned, is_compared)?;
            lease.renew().and_then(|()| lease.check_marks())?;
            // A file of ours is missing if our turn was taken over.
            step.apply().map_err(|error| lease.check().err().unwrap_or_else(|| step.place.failed(error)))?;
        }
        // The innermost first, since a folder's mode may shut us out.
        let mut modes = self.modes.clone();
        modes.sort_by(|a, b| b.0.path.cmp(&a.0.path));
        modes.into_iter().try_for_each(|(place, mode)| {
            open(place).and_then(|item| lease.system.set_mode(&item, mode)).map_err(|error| place.failed(error))
        })
    }

    /// The last look at what a step replaces.
    fn check(
        &self,
        lease: &mut Lease,
        Planned { step, old, imitates, .. }: &Planned,
        is_compared: bool,
    ) -> Result<(), Refusal> {
        let (system, failed) = (lease.system, |error| step.place.failed(error));
        let is_ours = |identity| step.action != Action::Overwrite && self.overwritten.contains(identity);
        let Some(old) = old.filter(|old| !is_ours(&old.identity)) else { return Ok(()) };
        if old.is_file() {
            // Here alone can plain WASI find out whether the user may write the file.
            if system.0.is_none() && step.action != Action::Overwrite {
                old.place.open_to_change().map_err(failed)?;
            }
            wait_for_writers(lease, &old.place)?;
            if is_compared && old.is_untouched()? {
                return Ok(());
            }
            old.check_bytes()?;
        }
        if *imitates && system.0.is_some() {
            let imitated = open(&step.file(NEW)).and_then(|new| system.imitate(&new, &old.place));
            imitated.map_err(|error| lease.check().err().unwrap_or_else(|| failed(error)))?;
        }
        old.check_status()
    }

    /// The steps, with what it takes to take them back.
    fn describe(&self, lease: &mut Lease) -> Result<Vec<Step>, Refusal> {
        let removals = self.planned.iter().enumerate().filter(|(_, planned)| planned.step.action == Action::Remove);
        let removals: BTreeMap<_, _> =
            removals.map(|(number, planned)| (planned.step.place.absolute(), number)).collect();
        let mut steps = Vec::new();
        for Planned { step, content, source, .. } in &self.planned {
            lease.keep_alive()?;
            let leaves = if let Some(content) = content {
                let mut hasher = Xxh3Default::new();
                content.each(|chunk, _| {
                    hasher.update(chunk);
                    Ok(())
                })?;
                Some(Fingerprint::Hash(hasher.digest()))
            } else {
                step.file(NEW).mark().map_err(|error| step.place.failed(error))?.map(Fingerprint::Mark)
            };
            let source = source.filter(|_| step.action != Action::Replace);
            let moves = source.and_then(|source| removals.get(&source.place.absolute()).copied());
            steps.push(Step { leaves, moves, ..step.clone() });
        }
        Ok(steps)
    }
}

fn take_back(lease: &mut Lease, steps: Vec<Step>, cause: Refusal) -> Refusal {
    let (anchor, mut rollback) = (lease.held[0].clone(), Rollback::default());
    if is_lost(lease) {
        // Its new holder does it.
        return anchor.0.parent().failed(BUSY);
    }
    for (number, step) in steps.into_iter().enumerate().rev() {
        let _ = lease.renew();
        rollback.take_back(number, step);
    }
    let (unrestored, settled) = rollback.finish(lease, &anchor);
    lease.is_unsettled = settled.is_err();
    if unrestored.is_empty() { cause } else { Refusal::NotUndone { cause: cause.into(), unrestored } }
}

fn is_lost(lease: &Lease) -> bool {
    matches!(lease.check_in(&lease.held[0]), Err(Refusal::Path { problem: PathProblem::System(BUSY), .. }))
}
