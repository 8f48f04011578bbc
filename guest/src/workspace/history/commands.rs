//! Puts what changes in the tree down to the commands that are running.
//!
//! The tree is compared with the mirror whenever a command starts or ends, and around a file call while one runs.
//! What differs goes to the command that is ending, or else to the last that started, or else to nobody. A command's
//! change is written when it ends, or sooner if another change to one of its paths must come after it.

use std::collections::BTreeSet;

use super::capture::{Capture, Differences};
use super::judge;
use super::log::Log;
use super::mirror::Mirror;
use super::section::Writer;
use super::shelf::now;
use super::survey::Survey;
use crate::change::{Cause, Doubt, Kept, Step};
use crate::workspace::Workspace;

/// Past this, a person has had time to save something.
const LONG_MS: u64 = 60_000;

#[derive(Default)]
pub struct Commands {
    /// In the order that they started.
    running: Vec<Command>,
    mirror: Option<Mirror>,
    survey: Survey,
}

#[derive(Default)]
pub struct Command {
    /// The host's number for it. Absent for one whose process has died.
    number: Option<u32>,
    cause: Cause,
    unwritten: Differences,
    kept: Kept,
}

/// One comparison of the tree with the mirror, which is held.
struct Look<'a> {
    log: &'a mut Log,
    mirror: &'a mut Mirror,
    running: &'a mut Vec<Command>,
    writer: Option<Writer>,
    differences: Differences,
}

impl Commands {
    fn are_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn begin(&mut self, workspace: &Workspace, log: &mut Log, number: u32, mut cause: Cause) {
        if self.are_running() {
            self.running.iter_mut().for_each(|command| command.cause.doubt = Some(Doubt::Overlapped));
            cause.doubt = Some(Doubt::Overlapped);
            self.look(workspace, log, false).credit_last().seal();
        } else {
            self.hold(workspace, log);
        }
        if let Some(mirror) = self.mirror.as_mut().filter(|mirror| mirror.is_spent(log.store.capacity)) {
            self.running.iter_mut().for_each(|command| command.write(log, mirror));
            mirror.discard();
            self.replace(Mirror::create(log.reopen().ok().as_deref()), log);
        }
        let look = self.look(workspace, log, true);
        look.running.push(Command {
            number: Some(number),
            cause: Cause { time: now(), ..cause },
            ..Command::default()
        });
        look.seal();
    }

    /// Absent if this instance did not see it begin.
    pub fn end(&mut self, workspace: &Workspace, log: &mut Log, number: Option<u32>) -> Option<Kept> {
        let at = self.running.iter().position(|command| command.number == number)?;
        let look = self.look(workspace, log, false).credit(at);
        let mut command = look.running.remove(at);
        command.write(look.log, look.mirror);
        // Only now, so that the next process finds what a kill kept from being written.
        look.seal();
        if !self.are_running() {
            self.mirror.as_mut()?.release();
        }
        Some(command.kept)
    }

    /// Makes a change of what happened after a process died during a command.
    fn recover(&mut self, workspace: &Workspace, log: &mut Log) {
        let shelf = log.shelf().ok().filter(|shelf| shelf.has_orphan && !self.are_running());
        let Some(mut mirror) = shelf.and_then(|shelf| {
            shelf.has_orphan = false;
            Mirror::claim(shelf)
        }) else {
            return;
        };
        let Some(cause) = mirror.running.take() else { return mirror.release() };
        self.replace(mirror, log);
        self.running.push(Command { cause: Cause { doubt: Some(Doubt::Interrupted), ..cause }, ..Command::default() });
        self.end(workspace, log, None);
    }

    /// Makes changes of what the `chosen` commands have done so far, so that they come before the next.
    pub fn write_early(&mut self, workspace: &Workspace, log: &mut Log, chosen: impl Fn(&Command) -> bool) {
        if !self.are_running() {
            return self.recover(workspace, log);
        }
        let look = self.look(workspace, log, false).credit_last();
        look.running
            .iter_mut()
            .filter(|command| chosen(command))
            .for_each(|command| command.write(look.log, look.mirror));
        look.seal();
    }

    /// A file call has changed `keys`.
    pub fn pass_over(&mut self, workspace: &Workspace, log: &mut Log, keys: &BTreeSet<String>) {
        if self.are_running() {
            let mut look = self.look(workspace, log, false);
            look.differences.retain(|key, _| !keys.contains(key));
            look.credit_last().seal();
        }
    }

    fn hold(&mut self, workspace: &Workspace, log: &mut Log) {
        if !self.mirror.as_mut().is_some_and(Mirror::resume) {
            let _ = log.reopen();
            self.recover(workspace, log);
            let shelf = log.shelf().ok();
            let mirror = shelf.as_deref().and_then(Mirror::claim).unwrap_or_else(|| Mirror::create(shelf.as_deref()));
            return self.replace(mirror, log);
        }
        let has_head =
            |folder: &str| self.mirror.iter().any(|mirror| mirror.items.contains_key(&format!("{folder}/HEAD")));
        // Another process may have brought it back.
        if !log.reach.repositories.iter().all(|root| has_head(&root.path)) {
            log.reach.find_repositories(log.store);
        }
    }

    fn replace(&mut self, mirror: Mirror, log: &mut Log) {
        (self.mirror, self.survey) = (Some(mirror), Survey::default());
        log.reach.find_repositories(log.store);
    }

    fn look<'a>(&'a mut self, workspace: &Workspace, log: &'a mut Log, checks_rules: bool) -> Look<'a> {
        let mirror = self.mirror.as_mut().expect("one is held while a command runs");
        let (sights, mut writer) = (self.survey.changed(workspace, &log.reach, mirror, checks_rules), mirror.writer());
        let max_file_bytes = workspace.max_file_bytes as u64;
        let capture = Capture { store: log.store, reach: &log.reach, mirror, writer: writer.as_mut(), max_file_bytes };
        let differences = capture.run(sights);
        writer.iter_mut().filter(|_| !differences.is_empty()).for_each(Writer::flush);
        Look { log, mirror, running: &mut self.running, writer, differences }
    }
}

impl Look<'_> {
    fn credit_last(self) -> Self {
        let last = self.running.len() - 1;
        self.credit(last)
    }

    fn credit(mut self, at: usize) -> Self {
        for (_, other) in self.running.iter_mut().enumerate().filter(|(other, _)| *other != at) {
            if other.has_changed(self.differences.keys()) {
                other.write(self.log, self.mirror);
            }
        }
        for (key, (old, new)) in std::mem::take(&mut self.differences) {
            self.running[at].unwritten.entry(key).or_insert((old, Default::default())).1 = new;
        }
        self
    }

    fn seal(self) {
        let start = self.mirror.end;
        self.mirror.seal(self.writer, self.running.last().map(|command| command.cause.clone()));
        if let Some(file) = self.mirror.place() {
            self.log.tally.add(self.log.store, file, self.mirror.end - start);
        }
    }
}

impl Command {
    pub fn is_long(&self) -> bool {
        self.number.is_some() && now().saturating_sub(self.cause.time) > LONG_MS
    }

    pub fn has_changed<'a>(&self, mut keys: impl Iterator<Item = &'a String>) -> bool {
        keys.any(|key| self.unwritten.contains_key(key))
    }

    fn write(&mut self, log: &mut Log, mirror: &Mirror) {
        let steps = judge::steps(&std::mem::take(&mut self.unwritten), &log.reach, mirror);
        if steps.is_empty() {
            return;
        }
        let cause = Cause {
            time: now(),
            doubt: self.is_long().then_some(Doubt::Long).or(self.cause.doubt),
            ..self.cause.clone()
        };
        let source = |part| Ok(mirror.source(part));
        let sourced =
            steps.into_iter().map(|step| Step::new(step.path, step.before.convert(source), step.after.convert(source)));
        let written = log.write(cause, sourced.collect());
        if self.number.is_some() {
            log.claim(&written, None);
        }
        self.kept = std::mem::take(&mut self.kept).with(&written);
    }
}
