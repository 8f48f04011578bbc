//! What a [`Tree`](super::Tree) holds.

use xxhash_rust::xxh3::xxh3_64;

use super::ignore::Rules;
use crate::workspace::{Kind, Status};

pub struct Folder<T> {
    /// Sorted by name.
    pub nodes: Vec<Node<T>>,
    pub rules: Rules,
    /// Entries whose names are not UTF-8.
    pub unreadable: u64,
    pub(super) watch: Option<u32>,
}

pub struct Node<T> {
    pub name: Box<str>,
    /// The name's [`tail`]. Most names are ruled out by it, and following the pointer to each takes twice as long.
    pub tail: u64,
    pub body: Body<T>,
}

pub enum Body<T> {
    File {
        /// The file's [`mark`] when it was found.
        mark: u64,
        /// It has other names, through which it can change unreported.
        is_shared: bool,
        kept: T,
    },
    Folder(Box<Folder<T>>),
    /// A folder of which nothing is known.
    Unlisted,
    Other(Kind),
    Ignored,
    Git,
}

/// A hash of a file's size, time and number of names.
pub fn mark(status: Status) -> u64 {
    let parts = [status.size.into(), status.links.into(), status.modified.unwrap_or(0)];
    xxh3_64(parts.map(u128::to_le_bytes).as_flattened())
}

/// The last eight bytes of a name, as a number.
pub fn tail(name: &str) -> u64 {
    name.bytes().fold(0, |tail, byte| tail << 8 | u64::from(byte))
}

impl<T> Body<T> {
    pub(super) fn folder(&mut self) -> Option<&mut Folder<T>> {
        if let Body::Folder(folder) = self { Some(folder) } else { None }
    }
}

impl<T> Folder<T> {
    /// Where the nodes that come after `name` begin.
    pub fn after(&self, name: &str) -> usize {
        self.nodes.partition_point(|node| *node.name <= *name)
    }

    pub(super) fn get(&mut self, name: &str) -> Option<&mut Body<T>> {
        self.position(name).map(|at| &mut self.nodes[at].body)
    }

    pub(super) fn remove(&mut self, name: &str) -> Option<Body<T>> {
        self.position(name).map(|at| self.nodes.remove(at).body)
    }

    pub(super) fn insert(&mut self, node: Node<T>) {
        self.nodes.insert(self.after(&node.name), node);
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.after(name).checked_sub(1).filter(|&at| *self.nodes[at].name == *name)
    }
}
