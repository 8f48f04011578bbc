//! The changes as a list, one of them in full, and the one that an undo is about.

use super::History;
use super::log::Found;
use super::record::Record;
use super::shelf::now;
use crate::change::{Cause, Doubt, Entry, Flaw, NoUndo, State, Step};
use crate::refusal::Refusal;
use crate::text::diff;
use crate::workspace::Workspace;

/// How many paths stand for a change.
const NAMED_PATHS: usize = 5;
const MOST_SHOWN_BYTES: u64 = 50_000_000;

pub struct Summary {
    pub id: u32,
    pub cause: Result<Cause, Flaw>,
    pub age_ms: u64,
    pub is_undone: bool,
    /// The first of its `count` paths.
    pub paths: Vec<String>,
    pub count: usize,
}

pub struct Difference {
    pub step: Step,
    /// The old and the new bytes, if history has both and they are not too many.
    pub bytes: Option<[Vec<u8>; 2]>,
}

impl Workspace {
    /// Newest first: the conversation's, or with `all` the workspace's.
    pub fn changes(&mut self, all: bool, most: usize) -> Result<Vec<Summary>, Refusal> {
        self.consult(true, |history, _| Ok(history.seen(all)?.take(most).map(|found| summary(&found)).collect()))
    }

    pub fn change(&mut self, id: u32) -> Result<(Summary, Vec<Difference>), Refusal> {
        self.consult(false, |history, _| {
            let found = history.find(id)?;
            let summary = summary(&found);
            let mut record = found.record.map_err(|flaw| NoUndo::Flawed { id, flaw })?;
            let (steps, mut room) = (std::mem::take(&mut record.entry.steps), MOST_SHOWN_BYTES);
            let mut load = |state: &State| match *state {
                State::File { bytes, .. } => {
                    room = room.checked_sub(bytes.size).filter(|_| bytes.size <= diff::MOST_BYTES as u64)?;
                    Some(record.source(bytes).load().ok()?.into_owned())
                }
                _ => Some(Vec::new()),
            };
            let difference =
                |step: Step| Difference { bytes: load(&step.before).zip(load(&step.after)).map(Into::into), step };
            Ok((summary, steps.into_iter().map(difference).collect()))
        })
    }

    /// Only a list has what a long command has changed so far, since a plain undo would stop at that.
    pub(super) fn consult<T>(
        &mut self,
        is_list: bool,
        work: impl FnOnce(&mut History, &mut Workspace) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let consulted = self.with_history(|history, workspace| {
            let _ = history.log.reopen();
            history.commands.write_early(workspace, &mut history.log, |command| is_list || !command.is_long());
            work(history, workspace)
        });
        consulted.ok_or(NoUndo::Off)?
    }
}

impl History {
    /// The change with `id`, or else the latest that is neither undone nor an undo.
    pub(super) fn choose(&mut self, id: Option<u32>) -> Result<Record, NoUndo> {
        let found = id.map(|id| self.find(id)).unwrap_or_else(|| self.latest())?;
        let (paths, count) = found.record.as_ref().map(|record| paths(&record.entry)).unwrap_or_default();
        let record = found.record.map_err(|flaw| NoUndo::Flawed { id: found.id, flaw })?;
        match record.entry.cause.doubt {
            _ if found.is_undone => Err(NoUndo::AlreadyUndone(found.id)),
            Some(doubt @ (Doubt::Long | Doubt::Interrupted)) if id.is_none() => {
                Err(NoUndo::Doubtful { id: found.id, doubt, paths, count })
            }
            _ => Ok(record),
        }
    }

    fn latest(&mut self) -> Result<Found, NoUndo> {
        let is_undo = |found: &Found| found.record.as_ref().is_ok_and(|record| record.entry.cause.undoes.is_some());
        let found = self.seen(false).map(|mut seen| seen.find(|found| !found.is_undone && !is_undo(found)));
        let id = found.iter().flatten().next().map_or(0, |found| found.id);
        if self.log.unwritten.pop_if(|earlier| *earlier >= id).is_some() {
            return Err(NoUndo::Unwritten);
        }
        found?.ok_or(NoUndo::Nothing { is_conversation: self.is_conversation })
    }

    fn find(&mut self, id: u32) -> Result<Found, NoUndo> {
        self.log.back_to(id).map_err(NoUndo::Unreadable)?.find(|found| found.id == id).ok_or(NoUndo::NoSuchChange(id))
    }

    fn seen(&mut self, all: bool) -> Result<impl Iterator<Item = Found>, NoUndo> {
        let all = all || !self.is_conversation;
        let first = if all { 0 } else { self.log.first_own().unwrap_or(u32::MAX) };
        Ok(self.log.back_to(first).map_err(NoUndo::Unreadable)?.filter(move |found| all || found.is_own))
    }
}

fn summary(found: &Found) -> Summary {
    let entry = found.record.as_ref().map(|record| &record.entry).map_err(|flaw| *flaw);
    let (paths, count) = entry.map(paths).unwrap_or_default();
    let age_ms = entry.map_or(0, |entry| now().saturating_sub(entry.cause.time));
    Summary {
        id: found.id,
        cause: entry.map(|entry| entry.cause.clone()),
        age_ms,
        is_undone: found.is_undone,
        paths,
        count,
    }
}

/// Folders count only in a change that has nothing else.
fn paths(entry: &Entry) -> (Vec<String>, usize) {
    let has_files = !entry.steps.iter().all(Step::is_of_folder);
    let named = entry.steps.iter().filter(|step| step.is_of_folder() != has_files);
    (named.clone().take(NAMED_PATHS).map(|step| step.path.clone()).collect(), named.count())
}
