//! Taking back the steps of a record, after a failure or a crash.

use std::collections::{BTreeMap, BTreeSet};

use super::step::{Action, Step};
use super::work_folder::WorkFolder;
use super::{Lease, record};
use crate::refusal::Refusal;
use crate::wasi::filesystem::types::ErrorCode;

#[derive(Default)]
pub struct Rollback {
    /// Last first.
    steps: Vec<Step>,
    /// The paths that are not as they were, by the numbers of their steps.
    left: BTreeMap<usize, String>,
    /// The first failure. The record and the old files must then stay, for another try.
    failure: Option<Refusal>,
}

impl Rollback {
    /// Steps are given last first.
    pub fn take_back(&mut self, number: usize, step: Step) {
        // A file that was written in place and then moved is known by its new bytes until it is back.
        let must_wait = self.failure.is_some() && step.action == Action::Overwrite;
        let outcome = if must_wait { Ok(false) } else { step.take_back() };
        if outcome != Ok(true) {
            self.leave(number, step.place.shown());
        }
        self.failure = self.failure.take().or(outcome.err().map(|error| step.place.failed(error)));
        self.steps.push(step);
    }

    pub fn leave(&mut self, number: usize, path: String) {
        self.left.insert(number, path);
    }

    /// Gives the paths that are not as they were, and whether the record is gone.
    pub fn finish(mut self, lease: &mut Lease, anchor: &WorkFolder) -> (Vec<String>, Result<(), Refusal>) {
        let settled = self.failure.take().map_or_else(|| self.house_moved_files(), Err);
        let settled = settled.and_then(|()| record::settle(lease, anchor, &self.steps));
        (self.left.into_values().collect::<BTreeSet<_>>().into_iter().collect(), settled)
    }

    /// A moved file whose old path has been taken goes to its new one after all, or it would be lost.
    fn house_moved_files(&self) -> Result<(), Refusal> {
        for step in self.steps.iter().filter(|step| step.moves.is_some_and(|removal| self.left.contains_key(&removal)))
        {
            let is_above = |other: &&Step| step.place.path.starts_with(&format!("{}/", other.place.path));
            let folders = self.steps.iter().rev().filter(|other| other.action == Action::MakeFolder).filter(is_above);
            match folders.chain([step]).try_for_each(Step::apply) {
                Ok(()) | Err(ErrorCode::Exist | ErrorCode::NoEntry) => {}
                Err(error) => return Err(step.place.failed(error)),
            }
        }
        Ok(())
    }
}
