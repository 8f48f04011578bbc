//! A folder's unignored entries in memory, kept fresh from the host's report of changes.
//!
//! A folder is watched before it is listed, so a change is either in the listing or in the report. A reported
//! path is dropped, with all under it, and looked at afresh. So is a folder whose ignore rules have changed.

use std::collections::{BTreeMap, BTreeSet};

use super::ignore::Rules;
use super::node::{Body, Folder, Node, mark, tail};
use super::{child, list_in};
use crate::imports::Watcher;
use crate::wasi::filesystem::types::Descriptor;
use crate::workspace::fs::is_temporary;
use crate::workspace::fs::place::status_in;
use crate::workspace::paths::within;
use crate::workspace::{Kind, Place, Status};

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

    fn look(&mut self, path: &str, tell: Tell<T>) {
        if path == self.top.path {
            let old = std::mem::replace(&mut self.body, Body::Unlisted);
            self.drop_all(path, old, tell);
            self.unlisted.insert(path.into());
            return;
        }
        let (place, was) = (self.top.at(path), self.shared.get(path).copied().flatten());
        let (name, parent) = (place.name(), place.parent());
        let Some(folder) = self.folder(&parent.path).filter(|_| !is_temporary(name) && !place.is_hidden()) else {
            return;
        };
        let rules = folder.rules.clone();
        if let Some(old) = folder.remove(name) {
            self.drop_all(path, old, tell);
        }
        match parent.open_folder().and_then(|folder| status_in(&folder, name)) {
            Ok(None) => {}
            Ok(Some(status)) => {
                let node = self.found(&parent.path, name, status, &rules, was, tell);
                self.folder(&parent.path).expect("it was there just now").insert(node);
            }
            Err(_) => drop(self.changed.insert(parent.path.clone())),
        }
        if Rules::are_in(name) {
            self.check_rules(&parent.path);
        }
    }

    fn list(&mut self, path: &str, tell: Tell<T>) -> Option<usize> {
        let place = self.top.at(path);
        self.unwatched.insert(path.into());
        let descriptor =
            place.open_folder().ok().filter(|_| self.most_entries.is_none_or(|most| self.entries < most))?;
        let watch = self.watcher.as_ref().and_then(|watcher| watcher.watch(&descriptor));
        if watch.is_none() && self.most_entries.is_some() {
            return None;
        }
        self.watched.extend(watch.map(|watch| (watch, path.into())));
        let listed = statuses(&descriptor);
        let Some((mut entries, unreadable)) = listed else {
            self.forget(watch, path);
            return None;
        };
        entries.retain(|(name, _)| !place.join(name).is_hidden());
        if watch.is_some() {
            self.unwatched.remove(path);
        }
        let mut rules = self.rules_outside(&place)?;
        if path == self.top.path {
            self.polled.insert(path.into());
        }
        if path == self.top.path || entries.iter().any(|(name, _)| Rules::are_in(name)) {
            rules = rules.enter(&place, &descriptor);
        }
        let nodes = entries.iter().map(|(name, status)| self.found(path, name, *status, &rules, None, tell)).collect();
        *self.body_at(path)? = Body::Folder(Folder { nodes, rules, unreadable, watch }.into());
        Some(entries.len())
    }

    /// `was` is the identity of the file with several names that stood there.
    fn found(
        &mut self,
        folder: &str,
        name: &str,
        status: Status,
        rules: &Rules,
        was: Option<u128>,
        tell: Tell<T>,
    ) -> Node<T> {
        let (path, is_shared) = (child(folder, name), status.kind == Kind::File && status.links > 1);
        let body = match status.kind {
            _ if name == ".git" && rules.are_obeyed() => Body::Git,
            kind if rules.ignore(&path, kind == Kind::Folder) => Body::Ignored,
            Kind::File => Body::File { mark: mark(status), is_shared, kept: T::default() },
            Kind::Folder => Body::Unlisted,
            kind => Body::Other(kind),
        };
        tell(&path, Event::Found(Seen { status, ignored: matches!(body, Body::Git | Body::Ignored) }));
        if name == ".git" || (is_shared && Rules::are_in(name)) {
            self.polled.insert(folder.into());
        }
        if is_shared {
            let identity = self.top.at(&path).identity().ok();
            self.shared.insert(path, identity);
            if identity != was {
                self.in_doubt = true;
                self.sweep();
            }
        } else if matches!(body, Body::Unlisted) {
            self.unlisted.insert(path);
        }
        self.entries += 1;
        Node { name: name.into(), tail: tail(name), body }
    }

    fn drop_all(&mut self, path: &str, body: Body<T>, tell: Tell<T>) {
        let mut left = vec![(path.to_owned(), body)];
        while let Some((path, body)) = left.pop() {
            for paths in [&mut self.unwatched, &mut self.polled, &mut self.unlisted] {
                paths.remove(&path);
            }
            self.shared.remove(&path);
            let kept = match body {
                Body::File { kept, .. } => Some(kept),
                Body::Folder(folder) => {
                    self.forget(folder.watch, &path);
                    left.extend(folder.nodes.into_iter().map(|node| (child(&path, &node.name), node.body)));
                    None
                }
                _ => None,
            };
            if path != self.top.path {
                self.entries -= 1;
                tell(&path, Event::Dropped(kept));
            }
        }
    }

    /// A folder that has been renamed is under two paths until the tree has caught up.
    fn forget(&mut self, watch: Option<u32>, path: &str) {
        let (Some(watch), Some(watcher)) = (watch, &self.watcher) else { return };
        self.watched.remove(&(watch, path.into()));
        if self.watched.range((watch, String::new())..).next().is_none_or(|(other, _)| *other != watch) {
            watcher.forget(watch);
        }
    }

    fn rules_outside(&mut self, place: &Place) -> Option<Rules> {
        if place.path == self.top.path {
            return Some(self.rules.clone());
        }
        Some(self.folder(&place.parent().path)?.rules.clone())
    }

    fn check_rules(&mut self, path: &str) {
        let place = self.top.at(path);
        let now = self.rules_outside(&place).zip(place.open_folder().ok());
        let now = now.map(|(outside, folder)| outside.enter(&place, &folder));
        if self.folder(path).is_some_and(|folder| now.as_ref() != Some(&folder.rules)) {
            self.changed.insert(path.into());
        }
    }

    fn sweep_folder(&mut self, path: &str) -> Option<usize> {
        let descriptor = self.top.at(path).open_folder().ok()?;
        let (nodes, mut changed, mut unswept) = (&self.folder(path)?.nodes, Vec::new(), Vec::new());
        for Node { name, body, .. } in nodes {
            let now = || status_in(&descriptor, name).ok().flatten().map(mark);
            match body {
                Body::File { mark, .. } if now() != Some(*mark) => changed.push(child(path, name)),
                Body::Folder(_) => unswept.push(child(path, name)),
                _ => {}
            }
        }
        let work = nodes.len();
        self.changed.extend(changed);
        self.unswept.extend(unswept);
        Some(work)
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

/// A folder's entries, sorted, and the number of those that have no usable name.
fn statuses(folder: &Descriptor) -> Option<(Vec<(String, Status)>, u64)> {
    let ((names, unreadable), mut entries) = (list_in(folder).ok()?, Vec::new());
    for (name, _) in names.into_iter().filter(|(name, _)| !is_temporary(name)) {
        entries.extend(status_in(folder, &name).ok()?.map(|status| (name, status)));
    }
    Some((entries, unreadable))
}
