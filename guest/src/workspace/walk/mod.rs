//! The one walker: depth first, sorted, obeying ignore files, following no link.
//!
//! It works in short steps. A step leaves what it did not reach as [`Piece`]s, which any instance
//! can take up. So a walk needs few descriptors and little stack, however deep the tree.

mod ignore;

use serde::{Deserialize, Serialize};

use self::ignore::Rules;
use super::fs::is_temporary;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::open_folder_in;
use crate::workspace::{Kind, Place, Reader};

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
    /// The folders whose ignore files apply.
    rules: Vec<String>,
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
    obeys_ignore_files: bool,
    rules: Rules,
}

struct Step<'a> {
    rules: Option<&'a mut Rules>,
    visit: &'a mut dyn FnMut(&Entry) -> Next,
    path: String,
    work: u64,
    stopped: bool,
    skipped: Skipped,
    rest: Vec<Piece>,
}

impl Walk {
    /// A walk of a folder's contents, or of a single file, and its first piece.
    pub fn new(start: Place, kind: Kind, obeys_ignore_files: bool) -> (Walk, Piece) {
        let mut walk =
            Walk { start, obeys_ignore_files: obeys_ignore_files && kind == Kind::Folder, rules: Rules::default() };
        let Walk { start, rules, .. } = &mut walk;
        if kind != Kind::Folder {
            let piece = Piece {
                folder: start.parent().path,
                entries: Some(vec![(start.name().into(), kind)]),
                rules: Vec::new(),
            };
            return (walk, piece);
        }
        if obeys_ignore_files && !start.path.is_empty() {
            let above = start.path.match_indices('/').map(|(slash, _)| &start.path[..slash]);
            rules.resume(start, &[""].into_iter().chain(above).map(String::from).collect::<Vec<_>>());
            // A folder that was asked for is searched, even under a rule such as `*` that also covers all in it.
            if rules.ignore(&start.path, true) && rules.ignore(&start.join("\u{1}").path, false) {
                rules.truncate(0);
            }
        }
        let piece = Piece { folder: start.path.clone(), entries: None, rules: rules.folders() };
        (walk, piece)
    }

    /// Visits the start of a piece. Gives what it skipped, and what is left, in order.
    pub fn step(&mut self, piece: Piece, visit: &mut dyn FnMut(&Entry) -> Next) -> (Skipped, Vec<Piece>) {
        self.rules.resume(&self.start, &piece.rules);
        let folder = self.start.at(&piece.folder).open_folder();
        let rules = self.obeys_ignore_files.then_some(&mut self.rules);
        let mut step = Step {
            rules,
            visit,
            path: piece.folder,
            work: 0,
            stopped: false,
            skipped: Skipped::default(),
            rest: Vec::new(),
        };
        match (folder, piece.entries) {
            (Ok(folder), Some(entries)) => step.entries(&folder, entries, 0),
            (Err(_), Some(entries)) => step.skipped.unreadable += entries.len() as u64,
            (folder, None) => step.folder(folder, 0),
        }
        (step.skipped, step.rest)
    }
}

impl Step<'_> {
    fn folder(&mut self, folder: Result<Descriptor, ErrorCode>, depth: usize) {
        let Ok(((entries, unreadable), folder)) = folder.and_then(|folder| Ok((list_in(&folder)?, folder))) else {
            self.skipped.unreadable += 1;
            return;
        };
        self.skipped.unreadable += unreadable;
        self.work += OPEN_WORK;
        let outer = self.rules.as_ref().map_or(0, |rules| rules.depth());
        if let Some(rules) = self.rules.as_mut().filter(|_| entries.iter().any(|(name, _)| Rules::are_in(name))) {
            rules.enter(&self.path, &folder);
        }
        self.entries(&folder, entries, depth);
        if let Some(rules) = &mut self.rules {
            rules.truncate(outer);
        }
    }

    fn entries(&mut self, folder: &Descriptor, entries: Entries, depth: usize) {
        let (mut entries, length) = (entries.into_iter(), self.path.len());
        while self.work < STEP_WORK
            && !self.stopped
            && let Some((name, kind)) = entries.next()
        {
            self.path.extend([if length == 0 { "" } else { "/" }, &name]);
            self.entry(folder, &name, kind, depth);
            self.path.truncate(length);
        }
        while entries.len() > 0 && !self.stopped {
            self.leave(Some(entries.by_ref().take(PIECE_ENTRIES).collect()));
        }
    }

    fn entry(&mut self, folder: &Descriptor, name: &str, kind: Kind, depth: usize) {
        self.work += 1;
        if name == ".git" || is_temporary(name) {
            return;
        }
        if self.rules.as_ref().is_some_and(|rules| rules.ignore(&self.path, kind == Kind::Folder)) {
            self.skipped.ignored += 1;
            return;
        }
        match (self.visit)(&Entry { folder, name, path: &self.path, kind }) {
            Next::Continue if kind != Kind::Folder => {}
            Next::Continue if depth < STEP_DEPTH => self.folder(open_folder_in(folder, name), depth + 1),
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
        let rules = self.rules.as_ref().map(|rules| rules.folders()).unwrap_or_default();
        self.rest.push(Piece { folder: self.path.clone(), entries, rules });
    }
}

/// A folder's entries, sorted, and the number of those that could not be read.
pub fn list(folder: &Place) -> Result<(Entries, u64), ErrorCode> {
    list_in(&folder.open_folder()?)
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
