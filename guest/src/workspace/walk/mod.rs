//! The one walker: depth first, sorted, obeying ignore files, following no link.
//!
//! It works in short steps. A step leaves what it did not reach as [`Piece`]s, which any instance
//! can take up. So a walk needs few descriptors and little stack, however deep the tree.

mod ignore;
#[allow(dead_code)]
mod node;
mod patterns;
#[allow(dead_code)] // Until history and the index use it.
mod tree;

use serde::{Deserialize, Serialize};

use self::ignore::{ANY_NAME, Rules};
#[allow(unused_imports)]
pub use self::tree::{Seen, Tree};
use super::fs::is_temporary;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::open_folder_in;
use crate::workspace::{Kind, Place, Reader, Workspace};

/// The work of one step, in units of one entry looked at.
const STEP_WORK: u64 = 4000;
const OPEN_WORK: u64 = 16;
const STEP_DEPTH: usize = 12;
const PIECE_ENTRIES: usize = 128;

type Entries = Vec<(String, Kind)>;

/// Part of a folder, with all that is under it.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    folder: String,
    /// Absent for the whole folder, which has not been listed yet.
    entries: Option<Entries>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Skipped {
    pub ignored: u64,
    pub binary: u64,
    pub unreadable: u64,
}

pub struct Entry<'a> {
    folder: &'a Descriptor,
    pub name: &'a str,
    /// From the workspace.
    pub path: &'a str,
    pub kind: Kind,
}

impl Entry<'_> {
    pub fn open(&self) -> Result<Reader, ErrorCode> {
        Reader::open_in(self.folder, self.name)
    }
}

/// What a visitor says of an entry.
pub enum Next {
    /// Go on, into it if it is a folder.
    Continue,
    /// Go on. The file was opened, and this many bytes were read.
    Read(u64),
    /// Go on, but not into it.
    Prune,
    Binary,
    Unreadable,
    /// The walk is over.
    Stop,
}

pub struct Walk {
    pub start: Place,
    outermost: Rules,
    /// The rules in the last piece's folder and in each one above it.
    entered: Vec<(String, Rules)>,
}

struct Step<'a> {
    root: &'a Place,
    visit: &'a mut dyn FnMut(&Entry) -> Next,
    path: String,
    work: u64,
    stopped: bool,
    skipped: Skipped,
    rest: Vec<Piece>,
}

impl Workspace {
    /// A walk of a folder's contents, or of a single file, and its first piece.
    pub fn walk(&self, start: Place, kind: Kind, obeys_ignore_files: bool) -> (Walk, Piece) {
        let outermost = Rules::new(obeys_ignore_files && kind == Kind::Folder, self.imports.ignore_files);
        let piece = match kind {
            Kind::Folder => Piece { folder: start.path.clone(), entries: None },
            _ => Piece { folder: start.parent().path, entries: Some(vec![(start.name().into(), kind)]) },
        };
        (Walk { start, outermost, entered: Vec::new() }, piece)
    }

    /// A tree of everything under a folder, watched or not. Only a root can obey all of its ignore files.
    #[allow(dead_code)]
    pub fn tree(&self, top: Place, obeys_ignore_files: bool) -> Tree<()> {
        let watcher = self.imports.watcher.map(|new| new());
        Tree::new(top, Rules::new(obeys_ignore_files, self.imports.ignore_files), watcher, None)
    }
}

impl Walk {
    /// Visits the start of a piece. Gives what it skipped, and what is left, in order.
    pub fn step(&mut self, piece: Piece, visit: &mut dyn FnMut(&Entry) -> Next) -> (Skipped, Vec<Piece>) {
        let rules = self.rules_in(&piece.folder);
        let folder = self.start.at(&piece.folder).open_folder();
        let mut step = Step {
            root: &self.start,
            visit,
            path: piece.folder,
            work: 0,
            stopped: false,
            skipped: Skipped::default(),
            rest: Vec::new(),
        };
        match (folder, piece.entries) {
            (Ok(folder), Some(entries)) => step.entries(&folder, entries, &rules, 0),
            (Err(_), Some(entries)) => step.skipped.unreadable += entries.len() as u64,
            (folder, None) => step.folder(folder, &rules, 0),
        }
        (step.skipped, step.rest)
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

impl Step<'_> {
    /// `rules` are those of the folder that holds it, or its own if the step begins there.
    fn folder(&mut self, folder: Result<Descriptor, ErrorCode>, rules: &Rules, depth: usize) {
        let Ok(((entries, unreadable), folder)) = folder.and_then(|folder| Ok((list_in(&folder)?, folder))) else {
            self.skipped.unreadable += 1;
            return;
        };
        self.skipped.unreadable += unreadable;
        self.work += OPEN_WORK;
        let has_own = depth > 0 && entries.iter().any(|(name, _)| Rules::are_in(name));
        let own = has_own.then(|| rules.enter(&self.root.at(&self.path), &folder));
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
            self.leave(Some(entries.by_ref().take(PIECE_ENTRIES).collect()));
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
        match (self.visit)(&Entry { folder, name, path: &self.path, kind }) {
            Next::Continue if kind != Kind::Folder => {}
            Next::Continue if depth < STEP_DEPTH => self.folder(open_folder_in(folder, name), rules, depth + 1),
            Next::Continue => {
                // Ending the step here keeps what it found ahead of what it leaves.
                self.leave(None);
                self.work = STEP_WORK;
            }
            Next::Prune => {}
            Next::Read(bytes) => self.work += OPEN_WORK + bytes / 2048,
            Next::Binary => {
                self.skipped.binary += 1;
                self.work += OPEN_WORK;
            }
            Next::Unreadable => self.skipped.unreadable += 1,
            Next::Stop => self.stopped = true,
        }
    }

    fn leave(&mut self, entries: Option<Entries>) {
        self.rest.push(Piece { folder: self.path.clone(), entries });
    }
}

/// The path of an entry in a folder. An empty name stands for the folder itself.
pub fn child(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() || name.is_empty() { "" } else { "/" }, name].concat()
}

/// Visits the unignored entries under a folder, in order, until the visitor says to stop.
pub fn all(workspace: &Workspace, folder: &Place, visit: &mut dyn FnMut(&Entry) -> Next) {
    let (mut walk, first) = workspace.walk(folder.clone(), Kind::Folder, true);
    let (mut pieces, mut stopped) = (vec![first], false);
    while let Some(piece) = pieces.pop().filter(|_| !stopped) {
        let (_, rest) = walk.step(piece, &mut |entry| {
            let next = visit(entry);
            stopped = matches!(next, Next::Stop);
            next
        });
        pieces.extend(rest.into_iter().rev());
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
