//! The one walker: depth first, sorted, obeying ignore files, following no link.
//!
//! It works in short steps. A step leaves what it did not reach as [`Branch`]es, which any instance
//! can take up. So a walk needs few descriptors and little stack, however deep the tree.

mod entry;
mod ignore;
mod ignore_file;
mod node;
mod patterns;
mod step;
mod tree;

use serde::{Deserialize, Serialize};

pub use self::entry::{Entry, Next, Skipped};
use self::ignore::Rules;
use self::ignore_file::ANY_NAME;
pub use self::node::{Body, Folder, Node, mark, tail};
pub use self::tree::{Event, Tree};
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::{Kind, Place, Workspace};

type Entries = Vec<(String, Kind)>;

/// Part of a folder, with all that is under it.
#[derive(Serialize, Deserialize)]
pub enum Branch {
    /// The entries that come after `name`, which is empty for all of them.
    After {
        folder: String,
        name: String,
    },
    Listed {
        folder: String,
        entries: Entries,
    },
}

pub struct Walk {
    pub start: Place,
    outermost: Rules,
    /// The rules in the last branch's folder and in each one above it.
    entered: Vec<(String, Rules)>,
}

impl Branch {
    fn folder(&self) -> &str {
        let (Branch::After { folder, .. } | Branch::Listed { folder, .. }) = self;
        folder
    }
}

impl Workspace {
    /// A walk of a folder's contents, or of a single file, and its first branch.
    pub fn walk(&self, start: Place, kind: Kind, obeys_ignore_files: bool) -> (Walk, Branch) {
        let outermost = Rules::new(obeys_ignore_files && kind == Kind::Folder, self.imports.ignore_files);
        let first = match kind {
            Kind::Folder => Branch::After { folder: start.path.clone(), name: String::new() },
            _ => Branch::Listed { folder: start.parent().path, entries: vec![(start.name().into(), kind)] },
        };
        (Walk { start, outermost, entered: Vec::new() }, first)
    }

    /// A tree of everything under a folder, watched or not. Only a root can obey all of its ignore files.
    pub fn tree(&self, top: Place, obeys_ignore_files: bool) -> Tree<()> {
        let watcher = self.imports.watcher.map(|new| new());
        Tree::new(top, Rules::new(obeys_ignore_files, self.imports.ignore_files), watcher, None)
    }

    /// A tree of each workspace, which leaves unlisted the folders that cannot be watched and those past the bound.
    pub fn watched_trees<T: Default>(&self, most_entries: usize) -> impl Iterator<Item = Tree<T>> {
        let rules = Rules::new(true, self.imports.ignore_files);
        let tree = move |top| Tree::new(top, rules.clone(), self.imports.watcher.map(|new| new()), Some(most_entries));
        self.roots
            .iter()
            .filter(|root| !root.read_only)
            .map(|root| Place { root: root.clone(), path: String::new() })
            .map(tree)
    }
}

impl Walk {
    pub fn obeys_ignore_files(&self) -> bool {
        self.outermost.are_obeyed()
    }

    /// Visits the start of a branch. Gives what it skipped, and what is left, in order.
    pub fn step(&mut self, branch: Branch, visit: &mut dyn FnMut(&Entry) -> Next) -> (Skipped, Vec<Branch>) {
        let rules = self.rules_in(branch.folder());
        step::take(&self.start, branch, &rules, visit)
    }

    fn rules_in(&mut self, folder: &str) -> Rules {
        let ends =
            folder.match_indices('/').map(|(slash, _)| slash).chain((!folder.is_empty()).then_some(folder.len()));
        let mut rules = self.outermost.clone();
        for (depth, path) in [""].into_iter().chain(ends.map(|end| &folder[..end])).enumerate() {
            if self.entered.get(depth).is_none_or(|(entered, _)| entered != path) {
                // A folder that was asked for is searched, even under a rule such as `*` that also covers all in it.
                if path == self.start.path && rules.ignore(path, true) && rules.ignore(&child(path, ANY_NAME), false) {
                    rules = self.outermost.clone();
                }
                let place = self.start.at(path);
                let inside = place.open_folder().map_or_else(|_| rules.clone(), |folder| rules.enter(&place, &folder));
                self.entered.truncate(depth);
                self.entered.push((path.into(), inside));
            }
            rules = self.entered[depth].1.clone();
        }
        rules
    }
}

/// The path of an entry in a folder. An empty name stands for the folder itself.
pub fn child(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() || name.is_empty() { "" } else { "/" }, name].concat()
}

/// Visits the unignored entries under a folder, in order, until the visitor says to stop.
pub fn all(workspace: &Workspace, folder: &Place, visit: &mut dyn FnMut(&Entry) -> Next) {
    let (mut walk, first) = workspace.walk(folder.clone(), Kind::Folder, true);
    let (mut branches, mut stopped) = (vec![first], false);
    while let Some(branch) = branches.pop().filter(|_| !stopped) {
        let (_, rest) = walk.step(branch, &mut |entry| {
            let next = visit(entry);
            stopped = matches!(next, Next::Stop);
            next
        });
        branches.extend(rest.into_iter().rev());
    }
}

/// A folder's entries, sorted, and the number of those that could not be read.
pub fn list(folder: &Place) -> Result<(Entries, u64), ErrorCode> {
    let (mut entries, unreadable) = list_in(&folder.open_folder()?)?;
    entries.retain(|(name, _)| !folder.join(name).is_hidden());
    Ok((entries, unreadable))
}

fn list_in(folder: &Descriptor) -> Result<(Entries, u64), ErrorCode> {
    let (stream, mut entries, mut unreadable) = (folder.read_directory()?, Vec::new(), 0);
    loop {
        match stream.read_directory_entry() {
            Ok(Some(entry)) => entries.push((entry.name, Kind::from(entry.type_))),
            Ok(None) => break,
            // It was removed while the folder was being listed.
            Err(ErrorCode::NoEntry) => {}
            Err(ErrorCode::IllegalByteSequence | ErrorCode::Access) => unreadable += 1,
            Err(error) => return Err(error),
        }
    }
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok((entries, unreadable))
}
