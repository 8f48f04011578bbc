//! An index of the workspaces that only rules things out: a tree of their entries, and filters of each file's text.
//!
//! It answers no search. It turns a branch of the walk into the files, and the stretches of them, that may match.
//! Whatever it has not seen, or cannot be sure of, is left in.

mod narrow;
mod reading;

use std::collections::BTreeSet;

use self::reading::{Content, Reading};
use super::{Piece, Search};
use crate::text::sieve::Filters;
use crate::workspace::{Body, Branch, Decoding, Event, Kind, Tree, Workspace, child};

/// The bounds: of the filters of all workspaces, and of each one's tree.
const MOST_FILTER_BYTES: usize = 256 << 20;
const MOST_ENTRIES: usize = 1_000_000;
/// The work of one step in the background, and the most that a search does to catch up, in entries looked at.
const STEP_WORK: usize = 100;
const CATCH_UP_WORK: usize = 1000;

pub struct Index {
    roots: Vec<Root>,
    filters: Filters,
    decoding: Decoding,
}

struct Root {
    tree: Tree<Content>,
    /// The folders with files to read, the paths of those in the folder last taken, and the file being read.
    unread: BTreeSet<String>,
    batch: Vec<String>,
    reading: Option<Reading>,
}

impl Index {
    pub fn new(workspace: &Workspace) -> Index {
        let root = |tree| Root { tree, unread: BTreeSet::new(), batch: Vec::new(), reading: None };
        Index {
            roots: workspace.watched_trees(MOST_ENTRIES).map(root).collect(),
            filters: Filters::new(MOST_FILTER_BYTES),
            decoding: workspace.decoding(None).ok().expect("no label can be wrong"),
        }
    }

    pub fn catch_up(&mut self, sweep: bool) {
        for Root { tree, .. } in &mut self.roots {
            tree.catch_up();
            if sweep {
                tree.sweep();
            }
        }
    }

    /// Does a little work. False if there was none.
    pub fn tend(&mut self, may_read: bool) -> bool {
        let (Index { roots, filters, decoding }, mut work) = (self, 0);
        for root in roots {
            while work < STEP_WORK
                && let Some(more) = root.follow(filters).or_else(|| may_read.then(|| root.read(filters, decoding))?)
            {
                work += more;
            }
        }
        work > 0
    }

    /// The pieces that stand for this one, as the files are now.
    pub fn narrow(&mut self, search: &Search, piece: Piece) -> Option<Vec<Piece>> {
        let Piece::Branch(Branch::After { folder, name }) = piece else { return None };
        let top = search.walk.start.at("").absolute();
        let root =
            self.roots.iter_mut().find(|root| root.tree.top.absolute() == top && search.walk.obeys_ignore_files())?;
        root.tree.catch_up();
        let mut work = 0;
        while !root.tree.is_settled() {
            work += root.follow(&mut self.filters).filter(|_| work < CATCH_UP_WORK)?;
        }
        // Under a folder that is ignored, and so not in the tree, a search has other rules.
        root.tree.folder(&search.walk.start.path)?;
        narrow::narrow(search, &self.filters, root.tree.folder(&folder)?, &folder, &name)
    }
}

impl Root {
    /// Takes a step of the tree's.
    fn follow(&mut self, filters: &mut Filters) -> Option<usize> {
        self.tree.step(&mut |path, event| match event {
            Event::Found(seen) if seen.status.kind == Kind::File && !seen.ignored => {
                self.unread.insert(path.rsplit_once('/').map_or("", |(folder, _)| folder).into());
            }
            Event::Dropped(Some(content)) => content.release(filters),
            _ => {}
        })
    }

    /// Takes a step in reading the files, and gives its work. Absent if all have been read.
    fn read(&mut self, filters: &mut Filters, decoding: &Decoding) -> Option<usize> {
        if let Some(mut reading) = self.reading.take() {
            match reading.step(filters) {
                None => self.reading = Some(reading),
                // A file that has changed meanwhile is `Unread` again.
                Some(content) => match self.tree.body_at(&reading.place.path) {
                    Some(Body::File { kept: kept @ Content::Reading, .. }) => *kept = content,
                    _ => content.release(filters),
                },
            }
            return Some(5);
        }
        if let Some(path) = self.batch.pop() {
            let place = self.tree.top.at(&path);
            if let Some(Body::File { kept: kept @ Content::Unread, .. }) = self.tree.body_at(&path) {
                (*kept, self.reading) = Reading::begin(place, decoding);
            }
            return Some(1);
        }
        let folder = self.unread.pop_first()?;
        let nodes = self.tree.folder(&folder).into_iter().flat_map(|folder| folder.nodes.iter().rev());
        let unread =
            nodes.filter(|node| matches!(node.body, Body::File { kept: Content::Unread, is_shared: false, .. }));
        self.batch = unread.map(|node| child(&folder, &node.name)).collect();
        Some(1)
    }
}
