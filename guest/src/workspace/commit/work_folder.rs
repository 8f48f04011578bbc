//! `.save.drawknife`, which exists in a folder only while a save is at work there.
//!
//! | Name | Is |
//! |---|---|
//! | `HOLDER.lease` | empty: its holder's turn to change the files beside the work folder |
//! | `.gitignore` | `*`, there before any file with content |
//! | `HOLDER.N.new`, `HOLDER.N.old` | what a step puts in place, and what it keeps to take that back |
//! | `HOLDER.folders` | in a save's first work folder, its anchor: where the others are |
//! | `.git` | in the anchor: the record. git checks out no file of this name, so none comes with a clone |
//! | `HOLDER.needed` | empty, in the others: the record counts on this holder's files |
//!
//! `HOLDER` is `CALLER.NUMBER`, and is never used twice. So a holder that has stalled and lost its
//! turn finds its own files gone, and cannot put its successor's in place.

use super::system::{self, create};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::fs::place::write_all;
use crate::workspace::{Kind, Place, Reader, list};

pub const NAME: &str = ".save.drawknife";
pub const RECORD: &str = ".git";
pub const GITIGNORE: &str = ".gitignore";
pub const LEASE: &str = "lease";
pub const FOLDERS: &str = "folders";
pub const NEEDED: &str = "needed";

/// Far more than the record of any change that fits in memory.
const MOST_READ: u64 = 200_000_000;

#[derive(Clone)]
pub struct WorkFolder(pub Place);

impl WorkFolder {
    pub fn of(folder: &Place) -> WorkFolder {
        WorkFolder(folder.join(NAME))
    }

    pub fn file(&self, holder: &str, purpose: &str) -> Place {
        self.0.join(&format!("{holder}.{purpose}"))
    }

    /// All but folders, which no save puts here.
    pub fn names(&self) -> Result<Vec<String>, ErrorCode> {
        Ok(list(&self.0)?.0.into_iter().filter(|(_, kind)| *kind != Kind::Folder).map(|(name, _)| name).collect())
    }

    /// Empty unless it is a regular file.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, ErrorCode> {
        let place = self.0.join(name);
        system::size(&place)?.map_or(Ok(Vec::new()), |_| system::read(&mut Reader::open(&place)?, MOST_READ))
    }

    pub fn hide_from_git(&self) -> Result<(), ErrorCode> {
        const ALL: &[u8] = b"*\n";
        let place = self.0.join(GITIGNORE);
        let file = match create(&place) {
            Err(ErrorCode::Exist) if self.read(GITIGNORE)? == ALL => return Ok(()),
            Err(ErrorCode::Exist) => place.remove().and_then(|()| create(&place))?,
            created => created?,
        };
        write_all(&file, ALL, 0)
    }

    pub fn remove<'a>(&self, mut names: impl Iterator<Item = &'a String>) -> Result<(), ErrorCode> {
        names.try_for_each(|name| self.0.join(name).remove())
    }

    /// Ends a holder's turn. The folder goes too, unless somebody has more in it.
    pub fn leave(&self, holder: &str, keeps_files: bool) -> Result<(), ErrorCode> {
        let names = match self.names() {
            Err(ErrorCode::NoEntry) => return Ok(()),
            names => names?,
        };
        if !keeps_files {
            let files = names.iter().filter(|name| *name != GITIGNORE && parse(name).1 != LEASE);
            let (own, others): (Vec<_>, Vec<_>) = files.partition(|name| parse(name).0 == holder);
            self.remove(own.into_iter())?;
            if others.is_empty() && names.iter().any(|name| parse(name) == (holder, LEASE)) {
                self.remove(names.iter().filter(|name| *name == GITIGNORE))?;
            }
        }
        self.withdraw(holder)
    }

    pub fn withdraw(&self, holder: &str) -> Result<(), ErrorCode> {
        self.file(holder, LEASE).remove()?;
        match self.0.remove_folder() {
            Err(ErrorCode::NotEmpty | ErrorCode::Exist | ErrorCode::NoEntry | ErrorCode::NotDirectory) => Ok(()),
            removed => removed,
        }
    }
}

/// The holder and the purpose in a file's name. Both are empty if it has none.
pub fn parse(name: &str) -> (&str, &str) {
    name.match_indices('.').nth(1).map_or(("", ""), |(dot, _)| (&name[..dot], &name[dot + 1..]))
}
