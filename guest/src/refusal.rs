//! Every way a call can be refused, with the offending values. `words` has what the model is told.

use crate::change::NoUndo;
use crate::text::hunks::Misplaced;
use crate::text::image::Flaw;
use crate::text::matching::Several;
use crate::text::nearest::Miss;
use crate::text::patch::Malformed;
use crate::wasi::filesystem::types::ErrorCode;

pub enum Refusal {
    Argument(BadArgument),
    /// An argument that has its type but breaks a rule, which the template states.
    Rule(&'static str),
    BadPattern {
        is_glob: bool,
        why: String,
    },
    UnknownFileType(String),
    TooMuch {
        what: &'static str,
        most: usize,
    },
    UnknownEncoding(String),
    ReadOnly,
    /// The host is loading its aids, and will make the call again.
    Loading,
    NoChange,
    Cancelled,
    Undo(NoUndo),
    /// Something about one file or folder. `path` is as replies show it.
    Path {
        path: String,
        problem: PathProblem,
    },
    Patch(Malformed),
    /// The failing edits of a batch, numbered from 1.
    Edits {
        failures: Vec<(usize, Refusal)>,
        total: usize,
    },
    /// A save failed, and so did putting these files back.
    NotUndone {
        cause: Box<Refusal>,
        unrestored: Vec<String>,
    },
}

pub enum PathProblem {
    // Finding it.
    Malformed,
    Outside {
        workspaces: Vec<String>,
        can_allow_read: bool,
        shell: Option<&'static str>,
    },
    Hidden,
    AbsoluteLink,
    LinkLoop,
    Missing {
        near: Vec<String>,
        is_to_change: bool,
    },
    IsFolder,
    NotFolder,
    Special,
    System(ErrorCode),

    // Reading it.
    Binary,
    Pdf,
    Image(Flaw),
    PastEnd {
        lines: u64,
    },
    PastLineEnd {
        line: u64,
        characters: u64,
    },

    // Changing it.
    InGit,
    OnlyToRead,
    EndsInSlash,
    Reserved,
    NoParent,
    MovedLink,
    TooLarge {
        cap: usize,
    },
    ResultTooLarge {
        cap: usize,
    },
    HasNul {
        line: usize,
    },
    Undecodable {
        line: Option<usize>,
        encoding: &'static str,
    },
    Unread,
    ChangedSinceRead,
    ChangedMeanwhile,
    OpenForWriting,
    Lossy,
    Unencodable {
        character: char,
        encoding: &'static str,
    },
    /// The change could not be made without touching other bytes.
    Inexact {
        encoding: &'static str,
    },
    Secrets,
    /// The line that stands for what was left out.
    Placeholder(String),

    // Finding the place in it.
    Absent(Box<Miss>),
    InsideWords,
    Ambiguous(Several),
    NoSuchLine {
        lines: usize,
    },
    Overlap {
        first: usize,
        second: usize,
    },
    Hunk(Box<Misplaced>),
    /// `around` is the freshly anchored lines there, and `moved_to` anchors of lines that hash alike.
    StaleAnchor {
        anchor: String,
        around: String,
        moved_to: Vec<String>,
    },
    NotNotebook(String),
    NoOneCell {
        id: String,
        matches: usize,
        ids: Vec<String>,
    },
}

#[derive(Debug)]
pub enum BadArgument {
    NotJson(String),
    LoneSurrogate,
    NotAnObject,
    Unknown {
        name: String,
        known: Vec<&'static str>,
    },
    Missing(&'static str),
    Conflict(&'static str),
    WrongType {
        name: &'static str,
        expected: String,
    },
    /// The list's bad items, numbered from 1.
    InList {
        list: &'static str,
        problems: Vec<(usize, BadArgument)>,
    },
}

impl Refusal {
    /// Whether a batch must stop at it, and not go on to try its other edits.
    pub fn ends_the_call(&self) -> bool {
        matches!(self, Refusal::Cancelled | Refusal::TooMuch { .. })
    }

    pub fn about(path: &str, problem: PathProblem) -> Refusal {
        Refusal::Path { path: path.to_owned(), problem }
    }
}

impl From<NoUndo> for Refusal {
    fn from(problem: NoUndo) -> Refusal {
        Refusal::Undo(problem)
    }
}
