//! A change as history keeps it, and what there is to tell of one. `words` has the text.

mod entry;

pub use entry::{At, Cause, Doubt, Ends, Entry, Part, State, Step, Why};

use crate::wasi::filesystem::types::ErrorCode;

/// What history kept of a call.
#[derive(Default)]
pub struct Kept {
    /// Files that were there, and that an undo brings back.
    pub changed: u64,
    pub removed: u64,
    /// Those that it does not.
    pub lost: Vec<(String, Why)>,
    pub failure: Option<ErrorCode>,
    /// The command began under an instance that has trapped.
    pub is_unwatched: bool,
}

/// Why an undo is refused. `id` is its change's.
pub enum NoUndo {
    Off,
    Unreadable(ErrorCode),
    Nothing {
        is_conversation: bool,
    },
    NoSuchChange(u32),
    AlreadyUndone(u32),
    Unwritten,
    Flawed {
        id: u32,
        flaw: Flaw,
    },
    /// `paths` are the first of `count`.
    Doubtful {
        id: u32,
        doubt: Doubt,
        paths: Vec<String>,
        count: usize,
    },
    Outside {
        id: u32,
        path: String,
    },
    ChangedSince {
        id: u32,
        paths: Vec<String>,
    },
    Uncovered {
        id: u32,
        uncovered: Vec<(String, Why)>,
    },
}

/// Why a change cannot be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// Nobody has finished writing it.
    Unfinished,
    Damaged,
    /// A later release wrote it.
    Newer,
}
