//! One step of a commit, and the way to take it back.
//!
//! Taking back goes by what is on the disk alone, and may be repeated. So the same code serves a
//! save that failed, one that crashed, and a recovery that crashed in its turn.

use serde::{Deserialize, Serialize};

use super::in_place;
use super::system::{exists, size, sync_folder};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::fs::place::Mark;
use crate::workspace::{Place, Reader};

pub const NEW: &str = "new";
pub const OLD: &str = "old";
/// What the new file is called while, and once, it has been written in place.
const WRITING: &str = "writing";
const WRITTEN: &str = "written";

/// In the order in which they are taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    /// Writes the new file's bytes in place. The old file is a copy.
    Overwrite,
    /// Renames the new file over the place. The old file is a second name, or a copy.
    Replace,
    /// Renames the place to be the old file.
    Remove,
    RemoveFolder,
    MakeFolder,
    /// Links the new file to the place, which cannot replace one that appeared meanwhile.
    Create,
    /// Renames the new file, a link or a second name of a moved file, to the empty place.
    MoveIn,
}

/// How to know what a step left at its place. Anything else there is another program's work.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fingerprint {
    Hash(u64),
    Mark(Mark),
}

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub place: Place,
    /// The start of the names of its files, in a work folder.
    pub stem: Place,
    /// Only a recorded step that puts something in place has one.
    pub leaves: Option<Fingerprint>,
    /// The number of the step that removes the file which this one moves.
    pub moves: Option<usize>,
}

impl Step {
    pub fn file(&self, purpose: &str) -> Place {
        file(&self.stem, purpose)
    }

    pub fn apply(&self) -> Result<(), ErrorCode> {
        let (place, new) = (&self.place, self.file(NEW));
        let move_in = || if exists(place)? { Err(ErrorCode::Exist) } else { new.rename(place) };
        match self.action {
            Action::Overwrite => {
                self.begin_writing(NEW)?;
                in_place::write(&self.file(WRITING), place)?;
                self.file(WRITING).rename(&self.file(WRITTEN))
            }
            Action::Replace => new.rename(place),
            Action::Remove => place.rename(&self.file(OLD)),
            Action::RemoveFolder => remove_if_empty(place),
            Action::MakeFolder => unless(place.make_folder(), &[ErrorCode::Exist]),
            // Filesystems without hard links say so in many ways.
            Action::Create => new.link(place).or_else(|_| move_in()),
            Action::MoveIn => move_in(),
        }
    }

    /// False if another program has changed the place since, so that it is left as it is.
    pub fn take_back(&self) -> Result<bool, ErrorCode> {
        let (place, new, old) = (&self.place, self.file(NEW), self.file(OLD));
        let if_ours = |undo: &dyn Fn() -> Result<(), ErrorCode>| {
            if self.is_as_left()? { undo().map(|()| true) } else { Ok(false) }
        };
        // A link leaves the new file both names, and so may a rename that a power cut tore.
        let is_linked = || Ok::<_, ErrorCode>(exists(place)? && new.identity()? == place.identity()?);
        match self.action {
            Action::Overwrite => self.restore_in_place(),
            Action::Replace if exists(&old)? && (!exists(&new)? || is_linked()?) => if_ours(&|| old.rename(place)),
            Action::Remove if exists(&old)? && exists(place)? => Ok(old.identity()? == place.identity()?),
            Action::Remove if exists(&old)? => match old.rename(place) {
                // Its folder has been removed.
                Err(ErrorCode::NoEntry | ErrorCode::NotDirectory) => Ok(false),
                renamed => renamed.map(|()| true),
            },
            Action::RemoveFolder if exists(&place.parent())? => {
                unless(place.make_folder(), &[ErrorCode::Exist]).map(|()| true)
            }
            Action::MakeFolder if exists(place)? => remove_if_empty(place).map(|()| true),
            Action::Create | Action::MoveIn if !exists(&new)? && exists(place)? => if_ours(&|| place.rename(&new)),
            Action::Create if is_linked()? => if_ours(&|| place.remove()),
            _ => Ok(true),
        }
    }

    fn restore_in_place(&self) -> Result<bool, ErrorCode> {
        let (place, writing, old) = (&self.place, self.file(WRITING), self.file(OLD));
        if exists(&self.file(WRITTEN))? {
            if !self.is_as_left()? {
                return Ok(false);
            }
            self.begin_writing(WRITTEN)?;
        } else if !exists(&writing)? || (size(place)? == size(&old)? && hash(place)? == hash(&old)?) {
            // What kept the write from beginning would keep this from it too.
            return Ok(true);
        } else if !in_place::is_between(place, &old, &writing)? {
            return Ok(false);
        }
        in_place::write(&old, place).map(|()| true)
    }

    fn begin_writing(&self, purpose: &str) -> Result<(), ErrorCode> {
        self.file(purpose).rename(&self.file(WRITING)).and_then(|()| sync_folder(&self.stem.parent()))
    }

    fn is_as_left(&self) -> Result<bool, ErrorCode> {
        Ok(match self.leaves {
            Some(Fingerprint::Hash(left)) => hash(&self.place)? == Some(left),
            Some(Fingerprint::Mark(left)) => self.place.mark()? == Some(left),
            None => false,
        })
    }
}

pub fn file(stem: &Place, purpose: &str) -> Place {
    stem.at(&format!("{}.{purpose}", stem.path))
}

/// Absent unless it is a regular file.
fn hash(place: &Place) -> Result<Option<u64>, ErrorCode> {
    let hash = |_| Reader::open(place)?.hashed().finish_hash().map_err(|_| ErrorCode::Io);
    size(place)?.map_or(Ok(None), hash)
}

fn remove_if_empty(folder: &Place) -> Result<(), ErrorCode> {
    unless(
        folder.remove_folder(),
        &[ErrorCode::NotEmpty, ErrorCode::Exist, ErrorCode::NoEntry, ErrorCode::NotDirectory],
    )
}

fn unless(outcome: Result<(), ErrorCode>, harmless: &[ErrorCode]) -> Result<(), ErrorCode> {
    outcome.or_else(|error| if harmless.contains(&error) { Ok(()) } else { Err(error) })
}
