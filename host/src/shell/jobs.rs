//! The commands that are under way, and those that the `job` tool can name.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use super::refusal::Refusal;
use super::run::Run;

const MAX_RUNNING: usize = 32;
const MAX_FINISHED: usize = 64;
const MAX_FINISHED_BYTES: usize = 32_000_000;

#[derive(Default)]
pub struct Jobs {
    /// Every command that may still be running, job or not. Its watcher keeps it alive.
    tracked: Vec<Weak<Run>>,
    numbered: BTreeMap<u64, Arc<Run>>,
    last_id: u64,
    closed: bool,
}

impl Jobs {
    /// Whether another command may start.
    pub fn admit(&self, as_job: bool) -> Result<(), Refusal> {
        let running = self.all().filter(|(_, run)| as_job && run.state().end.is_none()).map(|(id, _)| id);
        match running.collect::<Vec<_>>() {
            _ if self.closed => Err(Refusal::Closed),
            ids if ids.len() >= MAX_RUNNING => Err(Refusal::TooManyJobs(ids)),
            _ => Ok(()),
        }
    }

    pub fn track(&mut self, run: &Arc<Run>) {
        self.tracked.retain(|run| run.strong_count() > 0);
        self.tracked.push(Arc::downgrade(run));
    }

    /// Makes a job of a command.
    pub fn add(&mut self, run: &Arc<Run>) -> u64 {
        self.last_id += 1;
        self.numbered.insert(self.last_id, run.clone());
        self.last_id
    }

    pub fn get(&self, id: u64) -> Result<Arc<Run>, Refusal> {
        match self.numbered.get(&id) {
            _ if self.closed => Err(Refusal::Closed),
            Some(run) => Ok(run.clone()),
            None if (1..=self.last_id).contains(&id) => Err(Refusal::Forgotten(id)),
            None => Err(Refusal::NoSuchJob { id, last: self.last_id }),
        }
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = (u64, &Run)> {
        self.numbered.iter().map(|(&id, run)| (id, &**run))
    }

    /// Forgets finished jobs beyond the limits: first those that have lain untouched the longest.
    pub fn trim(&mut self) {
        let finished = self.all().filter_map(|(id, run)| {
            let state = run.state();
            state.end.map(|_| (state.touched, id, state.output.bytes()))
        });
        let mut finished: Vec<_> = finished.collect();
        finished.sort_unstable();
        let mut total = 0;
        for (newer, (_, id, bytes)) in finished.into_iter().rev().enumerate() {
            total += bytes;
            if newer >= MAX_FINISHED || total > MAX_FINISHED_BYTES {
                self.numbered.remove(&id);
            }
        }
    }

    /// Refuses all later calls, and gives the commands that may need ending.
    pub fn close(&mut self) -> Vec<Arc<Run>> {
        self.closed = true;
        self.tracked.iter().filter_map(Weak::upgrade).collect()
    }
}
