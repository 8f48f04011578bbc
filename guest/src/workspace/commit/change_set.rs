//! A change to one or more paths: what each holds, and what it will. Nothing has happened on the disk yet.

use std::rc::Rc;

use super::{Lease, Original};
use crate::refusal::Refusal;
use crate::workspace::Place;

pub struct ChangeSet {
    /// Each path once, in any order. Missing folders above them are made.
    pub changes: Vec<Change>,
    /// Taken before the old files were looked at.
    pub lease: Lease,
}

pub struct Change {
    pub place: Place,
    /// Absent if nothing is there. The whole set is refused if this no longer holds.
    pub old: Option<Rc<Original>>,
    pub new: New,
}

pub enum New {
    /// A folder goes only if it ends up empty.
    Nothing,
    /// `like` is the file that this is a new version of, here or at another path, and is absent for a new
    /// one. Its owner, attributes and other names are kept, and its mode unless `mode` is given.
    File {
        content: Content,
        mode: Option<u32>,
        like: Option<Rc<Original>>,
    },
    /// That very file. Its old path has a change of its own.
    Moved(Rc<Original>),
    Link(String),
    Folder {
        mode: Option<u32>,
    },
}

pub enum Content {
    Bytes(Vec<u8>),
    /// Gives the bytes from an offset on, as many as it likes, and none at the end.
    Chunks(Box<dyn Fn(u64) -> Result<Vec<u8>, Refusal>>),
}

impl Change {
    /// The file that its new content is a version of.
    pub fn like(&self) -> Option<&Original> {
        if let New::File { like, .. } = &self.new { like.as_deref() } else { None }
    }
}

impl Content {
    /// Visits the pieces in order, each with its offset.
    pub(in crate::workspace) fn each(
        &self,
        mut visit: impl FnMut(&[u8], u64) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let next = match self {
            Content::Bytes(bytes) => return visit(bytes, 0),
            Content::Chunks(next) => next,
        };
        let mut offset = 0;
        loop {
            let chunk = next(offset)?;
            if chunk.is_empty() {
                return Ok(());
            }
            visit(&chunk, offset)?;
            offset += chunk.len() as u64;
        }
    }
}
