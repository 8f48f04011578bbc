//! One step of a walk.

use super::ignore::Rules;
use super::{Branch, Entries, Entry, Next, Skipped, list_in};
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::is_temporary;
use crate::workspace::fs::place::open_folder_in;
use crate::workspace::{Kind, Place};

/// The work of one step, in units of one entry looked at.
const STEP_WORK: u64 = 4000;
const OPEN_WORK: u64 = 16;
const STEP_DEPTH: usize = 12;
const BRANCH_ENTRIES: usize = 128;

struct Step<'a> {
    root: &'a Place,
    visit: &'a mut dyn FnMut(&Entry) -> Next,
    path: String,
    work: u64,
    stopped: bool,
    skipped: Skipped,
    rest: Vec<Branch>,
}

/// `rules` are those in the branch's folder.
pub fn take(
    root: &Place,
    branch: Branch,
    rules: &Rules,
    visit: &mut dyn FnMut(&Entry) -> Next,
) -> (Skipped, Vec<Branch>) {
    let (path, folder) = (branch.folder().to_owned(), root.at(branch.folder()).open_folder());
    let mut skipped = Skipped::default();
    skipped.unusable.extend(rules.unusable().cloned());
    let mut step = Step { root, visit, path, work: 0, stopped: false, skipped, rest: Vec::new() };
    match (folder, branch) {
        (Ok(folder), Branch::Listed { entries, .. }) => step.entries(&folder, entries, rules, 0),
        (Err(_), Branch::Listed { entries, .. }) => step.skipped.unreadable += entries.len() as u64,
        (folder, Branch::After { name, .. }) => step.folder(folder, &name, rules, 0),
    }
    (step.skipped, step.rest)
}

impl Step<'_> {
    /// `rules` are those of the folder that holds it, or its own if the step begins there.
    fn folder(&mut self, folder: Result<Descriptor, ErrorCode>, after: &str, rules: &Rules, depth: usize) {
        let Ok(((mut entries, unreadable), folder)) = folder.and_then(|folder| Ok((list_in(&folder)?, folder))) else {
            self.skipped.unreadable += 1;
            return;
        };
        self.work += OPEN_WORK;
        let has_own = depth > 0 && entries.iter().any(|(name, _)| Rules::are_in(name));
        let own = has_own.then(|| rules.enter(&self.root.at(&self.path), &folder));
        // Told of at the start of a step, so that it is told exactly if the reply is not full by then.
        if own.as_ref().is_some_and(|own| own.unusable().next().is_some()) {
            return self.leave_folder();
        }
        self.skipped.unreadable += if after.is_empty() { unreadable } else { 0 };
        entries.drain(..entries.partition_point(|(name, _)| **name <= *after));
        self.entries(&folder, entries, own.as_ref().unwrap_or(rules), depth);
    }

    fn entries(&mut self, folder: &Descriptor, entries: Entries, rules: &Rules, depth: usize) {
        let (mut entries, length) = (entries.into_iter(), self.path.len());
        while self.work < STEP_WORK
            && !self.stopped
            && let Some((name, kind)) = entries.next()
        {
            self.path.extend([if length == 0 { "" } else { "/" }, &name]);
            self.entry(folder, &name, kind, rules, depth);
            self.path.truncate(length);
        }
        while entries.len() > 0 && !self.stopped {
            self.rest.push(Branch::Listed {
                folder: self.path.clone(),
                entries: entries.by_ref().take(BRANCH_ENTRIES).collect(),
            });
        }
    }

    fn entry(&mut self, folder: &Descriptor, name: &str, kind: Kind, rules: &Rules, depth: usize) {
        self.work += 1;
        if name == ".git" || is_temporary(name) || self.root.root.hidden.hides(&self.path) {
            return;
        }
        if rules.ignore(&self.path, kind == Kind::Folder) {
            self.skipped.ignored += 1;
            return;
        }
        match (self.visit)(&Entry { root: self.root, folder: Some(folder), name, path: &self.path, kind }) {
            Next::Continue if kind != Kind::Folder => {}
            Next::Continue if depth < STEP_DEPTH => self.folder(open_folder_in(folder, name), "", rules, depth + 1),
            Next::Continue => self.leave_folder(),
            Next::Prune => {}
            Next::Read(bytes) => self.work += OPEN_WORK + bytes / 2048,
            Next::Pause => self.work = STEP_WORK,
            Next::Stop => self.stopped = true,
        }
    }

    /// Ending the step here keeps what it found ahead of what it leaves.
    fn leave_folder(&mut self) {
        self.rest.push(Branch::After { folder: self.path.clone(), name: String::new() });
        self.work = STEP_WORK;
    }
}
