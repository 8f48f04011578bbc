//! How a tree brings one path or one folder into line with the disk.

use super::{Event, Seen, Tell, Tree};
use crate::wasi::filesystem::types::Descriptor;
use crate::workspace::fs::is_temporary;
use crate::workspace::fs::place::status_in;
use crate::workspace::walk::ignore::Rules;
use crate::workspace::walk::{Body, Folder, Node, child, list_in, mark, tail};
use crate::workspace::{Kind, Place, Status};

impl<T: Default> Tree<T> {
    pub(super) fn look(&mut self, path: &str, tell: Tell<T>) {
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

    pub(super) fn list(&mut self, path: &str, tell: Tell<T>) -> Option<usize> {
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

    pub(super) fn check_rules(&mut self, path: &str) {
        let place = self.top.at(path);
        let now = self.rules_outside(&place).zip(place.open_folder().ok());
        let now = now.map(|(outside, folder)| outside.enter(&place, &folder));
        if self.folder(path).is_some_and(|folder| now.as_ref() != Some(&folder.rules)) {
            self.changed.insert(path.into());
        }
    }

    pub(super) fn sweep_folder(&mut self, path: &str) -> Option<usize> {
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

/// A folder's entries, sorted, and the number of those that have no usable name.
fn statuses(folder: &Descriptor) -> Option<(Vec<(String, Status)>, u64)> {
    let ((names, unreadable), mut entries) = (list_in(folder).ok()?, Vec::new());
    for (name, _) in names.into_iter().filter(|(name, _)| !is_temporary(name)) {
        entries.extend(status_in(folder, &name).ok()?.map(|status| (name, status)));
    }
    Some((entries, unreadable))
}
