//! `undo`: takes back a change, or lists them.

use crate::refusal::Refusal;
use crate::request::request;
use crate::workspace::{Summary, Undone, Workspace};

/// More would not fit in a reply of the usual size.
const MOST_LISTED: usize = 100;

request! {
    pub struct Undo {
        id: Option<u64>,
        list: bool,
    }
}

pub enum Outcome {
    Undone(Undone),
    /// Newest first, and whether there are older ones.
    Listed(Vec<Summary>, bool),
}

pub fn run(workspace: &mut Workspace, request: &Undo) -> Result<Outcome, Refusal> {
    if !request.list {
        return workspace.undo(request.id.map(|id| id.try_into().unwrap_or(u32::MAX))).map(Outcome::Undone);
    }
    let mut changes = workspace.changes(false, MOST_LISTED + 1)?;
    let has_more = changes.len() > MOST_LISTED;
    changes.truncate(MOST_LISTED);
    Ok(Outcome::Listed(changes, has_more))
}
