//! What a search does with one entry.

use super::lines::{Lines, Stretches};
use super::listing::{Row, Rows};
use super::scope::Selection;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::{Entry, Kind, Next, Skipped};

pub struct Query {
    pub selection: Selection,
    /// Absent if only paths are wanted.
    pub lines: Option<Lines>,
}

/// What a step has gathered.
pub struct Step {
    pub rows: Rows,
    pub skipped: Skipped,
    pub is_alone: bool,
    /// The file at which it had to pause.
    pub large: Option<String>,
}

impl Query {
    pub fn visit(&mut self, entry: &Entry, step: &mut Step) -> Next {
        if entry.kind == Kind::Link {
            step.skipped.link(entry.path);
        }
        match () {
            _ if self.selection.prunes(entry) => Next::Prune,
            _ if self.takes(entry) => self.take(entry, None, step),
            _ => Next::Continue,
        }
    }

    pub fn takes(&self, entry: &Entry) -> bool {
        (self.lines.is_none() || entry.kind == Kind::File) && self.selection.takes(entry)
    }

    pub fn take(&mut self, entry: &Entry, stretches: Option<Stretches>, step: &mut Step) -> Next {
        let searched = self
            .lines
            .as_mut()
            .map(|lines| lines.search(entry, stretches, step.is_alone, &mut step.rows, &mut step.skipped));
        let next = match searched {
            None => {
                step.rows.push(Row::from(entry.place().shown() + if entry.kind == Kind::Folder { "/" } else { "" }));
                Next::Continue
            }
            Some(Ok(bytes)) => Next::Read(bytes),
            // Any error but the system's is for want of room.
            Some(Err(error)) if !step.is_alone && !is_the_systems(&error) => {
                step.large = Some(entry.path.into());
                Next::Pause
            }
            Some(Err(_)) => {
                step.skipped.unreadable += 1;
                Next::Continue
            }
        };
        if step.rows.room().is_spent() { Next::Stop } else { next }
    }
}

fn is_the_systems(error: &std::io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<ErrorCode>())
}
