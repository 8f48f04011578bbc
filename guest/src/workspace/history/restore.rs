//! Turns a change into the change set that takes it back.

use super::History;
use super::record::Record;
use super::reverse::{Reverser, Verdict};
use crate::change::{Cause, NoUndo, Why};
use crate::refusal::Refusal;
use crate::workspace::commit::ChangeSet;
use crate::workspace::{Place, Workspace};

const WRITABLE: u32 = 0o200;

/// The folders that a change left read-only, with their modes. Nothing in them can be restored until that is lifted.
type Shut = Vec<(Place, u32)>;

pub struct Undone {
    pub id: u32,
    pub cause: Cause,
    /// What it put back and what it removed. Folders count only if there is nothing else.
    pub restored: Vec<String>,
    pub removed: Vec<String>,
    pub uncovered: Vec<(String, Why)>,
    /// The id of the undo itself.
    pub own_id: Option<u32>,
}

impl Workspace {
    pub fn undo(&mut self, id: Option<u32>) -> Result<Undone, Refusal> {
        let (mut undone, changes, shut) = self.consult(false, |history, workspace| {
            let record = history.choose(id)?;
            history.cause.undoes = Some(record.id);
            history.reverse(workspace, record)
        })?;
        if changes.changes.is_empty() {
            // Only so that the next undo steps past it.
            let pending = self.keep(&[], [].iter());
            self.settle(pending, &Ok(()));
            if !undone.uncovered.is_empty() {
                return Err(NoUndo::Uncovered { id: undone.id, uncovered: undone.uncovered }.into());
            }
        } else {
            let staging = self.imports.store.ok_or(NoUndo::Off)?.staging;
            let set_modes = |more| {
                for (folder, mode) in &shut {
                    let _ = folder.open_folder().and_then(|folder| (staging.set_mode)(&folder, mode | more));
                }
            };
            set_modes(WRITABLE);
            self.commit(changes).inspect_err(|_| set_modes(0))?;
        }
        undone.own_id = self.history.as_ref().and_then(|history| history.log.last_written);
        Ok(undone)
    }
}

impl History {
    fn reverse(&mut self, workspace: &mut Workspace, record: Record) -> Result<(Undone, ChangeSet, Shut), Refusal> {
        let (id, entry, reach) = (record.id, &record.entry, &mut self.log.reach);
        let outside = |path: &str| NoUndo::Outside { id, path: path.into() };
        entry.repositories.iter().try_for_each(|path| reach.revive(self.log.store, path).map_err(|_| outside(path)))?;
        let covered = entry.steps.iter().filter(|step| step.uncovered().is_none());
        let places = covered.map(|step| Ok((step, reach.place(&step.path).ok_or_else(|| outside(&step.path))?)));
        let places = places.collect::<Result<Vec<_>, NoUndo>>()?;

        let mut lease = workspace.lease(places.iter().map(|(_, place)| place))?;
        let mut reverser = Reverser::new(self.log.store, &record, &places);
        let (mut changes, mut taken, mut changed_since) = (Vec::new(), Vec::new(), Vec::new());
        let mut shut = Shut::new();
        for (step, place) in places {
            lease.keep_alive()?;
            match reverser.step(step, place)? {
                Verdict::Reverse(change) => {
                    let mode = step.after.mode().filter(|mode| step.after.is_folder() && mode & WRITABLE == 0);
                    shut.extend(mode.map(|mode| (change.place.clone(), mode)));
                    changes.push(change);
                    taken.push(step);
                }
                Verdict::AsBefore => {}
                Verdict::ChangedSince => changed_since.push(step.path.clone()),
            }
        }
        if !changed_since.is_empty() {
            return Err(NoUndo::ChangedSince { id, paths: changed_since }.into());
        }
        if !taken.iter().all(|step| step.is_of_folder()) {
            taken.retain(|step| !step.is_of_folder());
        }
        let paths = |were_new| {
            Vec::from_iter(
                taken.iter().filter(|step| step.before.is_absent() == were_new).map(|step| step.path.clone()),
            )
        };
        let uncovered = entry.steps.iter().filter_map(|step| Some((step.path.clone(), step.uncovered()?))).collect();
        let undone = Undone {
            id,
            cause: entry.cause.clone(),
            restored: paths(false),
            removed: paths(true),
            uncovered,
            own_id: None,
        };
        Ok((undone, ChangeSet { changes, lease }, shut))
    }
}
