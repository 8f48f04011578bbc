//! A folder's unignored entries in memory, kept fresh from the host's report of changes.
//!
//! A folder is watched before it is listed, so a change is either in the listing or in the report. A reported
//! path is dropped, with all under it, and looked at afresh. So is a folder whose ignore rules have changed.

mod looking;

use std::collections::{BTreeMap, BTreeSet};

use super::ignore::Rules;
use super::{Body, Folder, child};
use crate::imports::Watcher;
use crate::workspace::paths::within;
use crate::workspace::{Place, Status};

/// With a `T` for each file, which begins anew whenever the file may have changed.
pub struct Tree<T> {
    pub top: Place,
    body: Body<T>,
    rules: Rules,
    watcher: Option<Box<dyn Watcher>>,
    /// Folders are left unlisted once there are this many entries, and so are those that cannot be watched.
    /// Absent if every folder is listed.
    most_entries: Option<usize>,
    entries: usize,
    watched: BTreeSet<(u32, String)>,
    /// Folders whose changes are not reported.
    unwatched: BTreeSet<String>,
    /// Files with several names, which may be written through another, with their identities.
    shared: BTreeMap<String, Option<u128>>,
    /// Folders with rules that can change unreported: a repository's, and those from outside.
    polled: BTreeSet<String>,
    /// The work to do, in this order.
    changed: BTreeSet<String>,
    unlisted: BTreeSet<String>,
    unswept: Vec<String>,
    /// A file has gained a name, and nothing tells of its other names until a sweep has ended.
    in_doubt: bool,
}

/// What a tree tells its owner of a path from the root.
pub enum Event<T> {
    Found(Seen),
    /// With what was kept for it, if it was a file.
    Dropped(Option<T>),
}

#[derive(Clone, Copy)]
pub struct Seen {
    pub status: Status,
    pub ignored: bool,
}

type Tell<'a, T> = &'a mut dyn FnMut(&str, Event<T>);

impl<T: Default> Tree<T> {
    pub(super) fn new(top: Place, rules: Rules, watcher: Option<Box<dyn Watcher>>, most: Option<usize>) -> Tree<T> {
        let mut unlisted = BTreeSet::new();
        unlisted.insert(top.path.clone());
        Tree {
            unlisted,
            top,
            body: Body::Unlisted,
            rules,
            watcher,
            most_entries: most,
            entries: 0,
            watched: BTreeSet::new(),
            unwatched: BTreeSet::new(),
            shared: BTreeMap::new(),
            polled: BTreeSet::new(),
            changed: BTreeSet::new(),
            unswept: Vec::new(),
            in_doubt: false,
        }
    }

    /// Takes in the report. Once it [`is_settled`](Tree::is_settled) again, the tree holds every change until now.
    pub fn catch_up(&mut self) {
        self.take_report();
        self.polled.clone().iter().for_each(|folder| self.check_rules(folder));
    }

    fn take_report(&mut self) {
        let Some(changes) = self.watcher.as_ref().map_or(Some(Vec::new()), |watcher| watcher.drain()) else {
            self.changed.insert(self.top.path.clone());
            return;
        };
        for (watch, name) in changes {
            let folders = self.watched.range((watch, String::new())..).take_while(|(other, _)| *other == watch);
            self.changed.extend(folders.map(|(_, folder)| child(folder, &name)));
        }
    }

    pub fn is_settled(&self) -> bool {
        self.changed.is_empty() && self.unlisted.is_empty() && !self.in_doubt
    }

    /// Has every file's size and time checked, for the changes that no report shows.
    pub fn sweep(&mut self) {
        self.unswept = vec![self.top.path.clone()];
    }

    /// Does a little of what there is to do, and gives the number of entries that it took. Absent if there is nothing.
    pub fn step(&mut self, tell: Tell<T>) -> Option<usize> {
        if let Some(path) = self.changed.pop_first() {
            self.look(&path, tell);
            Some(1)
        } else if let Some(path) = self.unlisted.pop_first() {
            Some(1 + self.list(&path, tell).unwrap_or(0))
        } else {
            let path = self.unswept.pop()?;
            let work = self.sweep_folder(&path).unwrap_or(0);
            self.in_doubt &= !self.unswept.is_empty();
            Some(1 + work)
        }
    }

    /// Absent unless it has been listed.
    pub fn folder(&mut self, path: &str) -> Option<&mut Folder<T>> {
        self.body_at(path)?.folder()
    }

    pub fn body_at(&mut self, path: &str) -> Option<&mut Body<T>> {
        let mut names = within(&self.top.path, path).unwrap_or(path).split_terminator('/');
        names.try_fold(&mut self.body, |body, name| body.folder()?.get(name))
    }
}

impl Tree<()> {
    /// Every path that may have changed since the last call, with what is there now. The first call gives them all.
    /// Rules that change unreported take 30 system calls to read, so that waits for a call that `checks_rules`.
    pub fn changed(&mut self, checks_rules: bool) -> BTreeMap<String, Option<Seen>> {
        if checks_rules {
            self.catch_up()
        } else {
            self.take_report()
        }
        // In a git folder, which obeys no rules, the files with several names are objects that never change.
        let shared = self.shared.keys().filter(|_| self.rules.are_obeyed());
        self.changed.extend(self.unwatched.iter().chain(shared).cloned());
        let mut changed = BTreeMap::new();
        let mut tell = |path: &str, event| {
            changed.insert(path.to_owned(), if let Event::Found(seen) = event { Some(seen) } else { None });
        };
        while self.step(&mut tell).is_some() {}
        changed
    }
}
