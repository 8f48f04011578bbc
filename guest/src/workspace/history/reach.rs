//! Where history reaches: the workspaces, and their git folders outside them. It names a path by a key, which
//! starts from the first workspace if it lies there, and is otherwise absolute.

use std::rc::Rc;

use super::shelf::granted;
use crate::imports::Store;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::Place;
use crate::workspace::fs::place::Root;
use crate::workspace::paths::within;

pub struct Reach {
    pub workspaces: Vec<Rc<Root>>,
    pub repositories: Vec<Rc<Root>>,
}

impl Reach {
    pub fn key(&self, place: &Place) -> String {
        if Rc::ptr_eq(&place.root, &self.workspaces[0]) {
            return place.path.clone();
        }
        let absolute = place.absolute();
        within(&self.workspaces[0].path, &absolute).unwrap_or(&absolute).to_owned()
    }

    /// Under the innermost root. Absent if it lies under none.
    pub fn place(&self, key: &str) -> Option<Place> {
        let absolute = if key.starts_with('/') { key.into() } else { [&self.workspaces[0].path, "/", key].concat() };
        let roots = self.workspaces.iter().chain(&self.repositories);
        let holders =
            roots.filter_map(|root| Some((root, within(&root.path, &absolute).filter(|path| !path.is_empty())?)));
        holders
            .min_by_key(|(_, path)| path.len())
            .map(|(root, path)| Place { root: Rc::clone(root), path: path.into() })
    }

    /// The key of the git folder that a key lies in.
    pub fn git_folder<'a>(&self, key: &'a str) -> Option<&'a str> {
        let outside = self.repositories.iter().find(|root| within(&root.path, key).is_some());
        let inside = || if key.starts_with(".git/") { Some(4) } else { key.find("/.git/").map(|at| at + 5) };
        outside.map(|root| root.path.len()).or_else(inside).map(|end| &key[..end])
    }

    pub fn find_repositories(&mut self, store: Store) {
        (store.repositories)().into_iter().for_each(|(folder, path)| self.add(folder, path));
    }

    pub fn revive(&mut self, store: Store, path: &str) -> Result<(), ErrorCode> {
        (store.revive)(path).map(|folder| self.add(folder, path.into()))
    }

    fn add(&mut self, folder: Descriptor, path: String) {
        self.repositories.retain(|root| root.path != path);
        self.repositories.push(granted(folder, path).root);
    }
}
