//! Which paths may have changed: a live tree for each workspace, and one for each git folder.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::mirror::{Mirror, under};
use super::reach::Reach;
use crate::workspace::walk::Tree;
use crate::workspace::{Kind, Place, Workspace};

/// Stands for all of a folder's names that are not UTF-8.
pub const UNNAMED: &str = "\u{FFFD}\u{FFFD}\u{FFFD}";

pub struct Sights {
    /// Whether each is ignored. Absent where no tree holds it, so that it is probably gone.
    pub paths: BTreeMap<String, Option<bool>>,
    /// How many names each key that ends in [`UNNAMED`] stands for now.
    pub unnamed: Vec<(String, u64)>,
}

#[derive(Default)]
pub struct Survey {
    workspaces: Vec<Tree<()>>,
    git_folders: BTreeMap<String, Tree<()>>,
}

impl Survey {
    /// The first time, that is every path.
    pub fn changed(&mut self, workspace: &Workspace, reach: &Reach, mirror: &mut Mirror, checks_rules: bool) -> Sights {
        let top = |root| Place { root: Rc::clone(root), path: String::new() };
        let mut sights: BTreeMap<_, _> = mirror.unchecked.drain(..).map(|key| (key, None)).collect();
        let mut unnamed = Vec::new();
        if self.workspaces.is_empty() {
            self.workspaces = reach.workspaces.iter().map(|root| workspace.tree(top(root), true)).collect();
        }
        // Each with the place that it has now, if it has one.
        let mut git_folders = Vec::new();
        for root in &reach.repositories {
            if self.git_folders.get(&root.path).is_none_or(|tree| !Rc::ptr_eq(&tree.top.root, root)) {
                git_folders.push((root.path.clone(), Some(top(root))));
            }
        }
        for tree in &mut self.workspaces {
            let changed = tree.changed(checks_rules);
            let folders = changed.iter().filter(|(_, seen)| seen.is_none_or(|seen| seen.status.kind == Kind::Folder));
            for folder in folders.map(|(path, _)| &path[..]).chain([""]) {
                let count = tree.folder(folder).map_or(0, |folder| folder.unreadable);
                unnamed.push((reach.key(&tree.top.at(folder).join(UNNAMED)), count));
            }
            for (path, seen) in changed {
                let place = tree.top.at(&path);
                let (key, name) = (reach.key(&place), place.name());
                // A workspace inside another answers for its own paths.
                if reach.workspaces.len() > 1 && reach.place(&key).is_some_and(|inner| inner.path != place.path) {
                    continue;
                }
                let is_folder = seen.is_some_and(|seen| seen.status.kind == Kind::Folder);
                if name == ".git" {
                    git_folders.push((key.clone(), is_folder.then(|| place.clone())));
                }
                let is_precious = name == ".git" || (!is_folder && (name == ".env" || name.starts_with(".env.")));
                sights.insert(key, seen.map(|seen| seen.ignored && !is_precious));
            }
        }
        for (key, place) in git_folders {
            sights.extend(under(&mirror.items, &key).map(|(key, _)| (key.clone(), None)));
            match place {
                Some(place) => self.git_folders.insert(key, workspace.tree(place, false)),
                None => self.git_folders.remove(&key),
            };
        }
        for tree in self.git_folders.values_mut() {
            // A lock that came back would stop git.
            let changed = tree.changed(false).into_iter().filter(|(path, _)| !path.ends_with(".lock"));
            sights.extend(changed.map(|(path, seen)| (reach.key(&tree.top.at(&path)), seen.map(|_| false))));
        }
        Sights { paths: sights, unnamed }
    }
}
