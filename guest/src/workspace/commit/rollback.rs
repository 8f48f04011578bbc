//! The steps of a save, each recorded with the way to take it back.

use std::ops::Range;

use super::in_place;
use super::lease::{Lease, beside, lock_of};
use super::original::Original;
use crate::refusal::{PathProblem, Refusal};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::fs::place::Mark;
use crate::workspace::{Kind, Place};

#[derive(Default)]
pub struct Rollback<'a> {
    folders: Vec<Place>,
    done: Vec<Done<'a>>,
}

/// `left` is what the step left at the place. If that has changed, another program's work is there.
enum Done<'a> {
    Created {
        place: &'a Place,
        left: Option<Mark>,
    },
    /// The old file lives on as `backup` until the save is complete.
    Replaced {
        place: &'a Place,
        backup: Place,
        left: Option<Mark>,
    },
    Moved {
        from: &'a Place,
        to: &'a Place,
    },
    WroteInPlace {
        original: &'a Original,
        touched: Range<usize>,
    },
}

impl<'a> Rollback<'a> {
    pub fn make_parents(&mut self, place: &Place) -> Result<(), Refusal> {
        let (mut missing, mut folder) = (Vec::new(), place.parent());
        while !folder.path.is_empty() {
            match folder.status().map_err(|error| folder.failed(error))? {
                None => missing.push(folder.clone()),
                Some(status) if status.kind == Kind::Folder => break,
                // The plan may remove this later, but nothing can be staged under it now.
                Some(_) => return Err(folder.refuse(PathProblem::NotFolder)),
            }
            folder = folder.parent();
        }
        for folder in missing.into_iter().rev() {
            match folder.make_folder() {
                Ok(()) => self.folders.push(folder),
                // Another process made it just now.
                Err(ErrorCode::Exist) => {}
                Err(error) => return Err(folder.failed(error)),
            }
        }
        Ok(())
    }

    pub fn create(&mut self, staged: &mut Lease, place: &'a Place) -> Result<(), ErrorCode> {
        staged.publish(place, false)?;
        self.done.push(Done::Created { place, left: staged.mark });
        Ok(())
    }

    pub fn replace(&mut self, staged: &mut Lease, place: &'a Place, may_undo: bool) -> Result<(), ErrorCode> {
        if !may_undo {
            return staged.publish(place, true);
        }
        // No step has set this path aside yet.
        self.keeping_old(place, backup_name(place, 0)?, staged.mark, || staged.publish(place, true))
    }

    pub fn write_in_place(&mut self, original: &'a Original, content: &[u8]) -> Result<(), ErrorCode> {
        let mut touched = 0..0;
        let written = in_place::write(original, content, &mut touched);
        self.done.push(Done::WroteInPlace { original, touched });
        written
    }

    /// `over` says that a file is at `to`. Otherwise one that has appeared there is not replaced.
    pub fn rename(&mut self, from: &'a Place, to: &'a Place, over: bool) -> Result<(), Refusal> {
        let rename = |rollback: &mut Rollback<'a>| {
            if over {
                return rollback.keeping_old(to, rollback.free_backup(to)?, None, || from.rename(to));
            }
            // Where case is ignored, `to` may be `from` by another spelling.
            if to.status()?.is_some() && to.identity()? != from.identity()? {
                Err(ErrorCode::Exist)
            } else {
                from.rename(to)
            }
        };
        match rename(self) {
            // The filesystem has no hard links.
            Err(ErrorCode::Unsupported | ErrorCode::NotPermitted) if over => {
                return self.remove(to).and_then(|()| self.rename(from, to, false));
            }
            renamed => renamed.map_err(|error| to.failed(error))?,
        }
        self.done.push(Done::Moved { from, to });
        Ok(())
    }

    pub fn remove(&mut self, place: &'a Place) -> Result<(), Refusal> {
        let backup = self.free_backup(place).and_then(|backup| place.rename(&backup).map(|()| backup));
        self.done.push(Done::Replaced { place, backup: backup.map_err(|error| place.failed(error))?, left: None });
        Ok(())
    }

    /// The save is complete: drops the backups.
    pub fn finish(self) {
        for done in self.done {
            if let Done::Replaced { backup, .. } = done {
                // If this fails, a later save of the file clears it.
                let _ = backup.remove();
            }
        }
    }

    /// Takes back every step, and gives the paths where it could not.
    pub fn undo_files(&self) -> Vec<String> {
        let if_untouched = |place: &Place, left: Option<Mark>| {
            if place.mark().is_ok_and(|now| now != left) { Err(ErrorCode::Exist) } else { Ok(()) }
        };
        let mut unrestored = Vec::new();
        for done in self.done.iter().rev() {
            let (place, undone) = match done {
                Done::Created { place, left } => (*place, if_untouched(place, *left).and_then(|()| place.remove())),
                Done::Replaced { place, backup, left } => {
                    let untouched = if_untouched(place, *left).or_else(|error| backup.remove().and(Err(error)));
                    (*place, untouched.and_then(|()| backup.rename(place)))
                }
                Done::Moved { from, to } => (*from, if_untouched(from, None).and_then(|()| to.rename(from))),
                Done::WroteInPlace { original, touched } => (&original.place, in_place::restore(original, touched)),
            };
            unrestored.extend(undone.err().map(|_| place.shown()));
        }
        unrestored
    }

    /// A folder stays if another process has put something in it.
    pub fn undo_folders(self) {
        self.folders.iter().rev().for_each(|folder| _ = folder.remove_folder());
    }

    /// Replaces the file at `place`, which is never absent meanwhile.
    fn keeping_old(
        &mut self,
        place: &'a Place,
        backup: Place,
        left: Option<Mark>,
        replace: impl FnOnce() -> Result<(), ErrorCode>,
    ) -> Result<(), ErrorCode> {
        place.link(&backup)?;
        replace().inspect_err(|_| _ = backup.remove())?;
        self.done.push(Done::Replaced { place, backup, left });
        Ok(())
    }

    /// A patch can put a second file at a path and then replace that too.
    fn free_backup(&self, place: &Place) -> Result<Place, ErrorCode> {
        let is_same = |done: &&Done| matches!(done, Done::Replaced { place: other, .. } if other.path == place.path);
        backup_name(place, self.done.iter().filter(is_same).count())
    }
}

/// A free name for an old file. Anything there was left by an earlier save.
fn backup_name(place: &Place, earlier: usize) -> Result<Place, ErrorCode> {
    let backup = beside(&lock_of(place), &if earlier == 0 { "old".into() } else { format!("old{earlier}") });
    backup.remove().map(|()| backup)
}
