//! The one function that changes files: stage all, check all, commit all, and undo on failure.

mod change_set;
mod in_place;
mod lease;
mod leases;
mod original;
mod rollback;

pub use change_set::{ChangeSet, FileChange, Move};
pub use lease::{BLOCKED, BUSY};
pub use leases::Leases;
pub use original::Original;

use super::{Place, Workspace};
use crate::refusal::{PathProblem, Refusal};
use crate::wasi::filesystem::types::ErrorCode;
use lease::Lease;
use rollback::Rollback;

impl Workspace {
    pub(super) fn commit(&mut self, changes: ChangeSet) -> Result<(), Refusal> {
        let ChangeSet { files, names, moves, mut leases } = changes;
        if let Some(staging) = self.imports.staging {
            (staging.commit)();
        }
        let mut save = Save { workspace: self, leases: &mut leases, rollback: Rollback::default() };
        let named = names.values().filter_map(|(place, file)| Some((place, &files[(*file)?])));
        if let Err(cause) = save.run(&files, named.collect(), &moves) {
            let rollback = save.rollback;
            let unrestored = rollback.undo_files();
            // A folder can go only after the staging files in it.
            drop(leases);
            rollback.undo_folders();
            return Err(if unrestored.is_empty() {
                cause
            } else {
                Refusal::NotUndone { cause: cause.into(), unrestored }
            });
        }
        save.rollback.finish();
        Ok(())
    }
}

struct Save<'a, 'l> {
    workspace: &'a Workspace,
    leases: &'l mut Leases,
    rollback: Rollback<'a>,
}

impl<'a> Save<'a, '_> {
    /// `named` is every path that will hold a file.
    /// New content goes in first, then names change, then new files appear.
    fn run(
        &mut self,
        files: &'a [FileChange],
        named: Vec<(&'a Place, &'a FileChange)>,
        moves: &'a [Move],
    ) -> Result<(), Refusal> {
        let mut creations = Vec::new();
        for (place, file) in named {
            if self.leases.of(place).is_none() {
                self.rollback.make_parents(place)?;
            }
            if file.original.is_none() {
                let staged = self
                    .leases
                    .take_new(place)
                    .and_then(|name| self.leases.named(&name)?.fill(file.bytes()).map(|()| name));
                creations.push((place, staged.map_err(|error| place.failed(error))?));
            }
        }
        let mut rewrites = Vec::new();
        for file in files {
            if let (Some(original), Some(content)) = (&file.original, &file.content) {
                rewrites.push((original, content, self.stage(original, content)?));
            }
        }

        // A single step makes its own checks. With more, a failure is better found before the first.
        let mut steps_left = rewrites.len() + moves.len() + creations.len();
        if steps_left > 1 || !moves.is_empty() {
            for (file, original) in files.iter().filter_map(|file| Some((file, file.original.as_ref()?))) {
                if file.content.is_none() {
                    original.check_bytes()?;
                }
                original.check_status()?;
            }
            self.leases.check()?;
        }

        for (original, content, is_staged) in rewrites {
            steps_left -= 1;
            self.rewrite(original, content, is_staged, steps_left > 0)?;
        }
        for step in moves {
            match step {
                Move::Remove(place) => self.rollback.remove(place),
                Move::Rename { from, to, over } => self.rollback.rename(from, to, *over),
            }?;
        }
        for (place, name) in creations {
            self.leases
                .named(&name)
                .and_then(|staged| self.rollback.create(staged, place))
                .map_err(|error| place.failed(error))?;
        }
        Ok(())
    }

    /// False if the file must be written in place.
    fn stage(&mut self, original: &Original, content: &[u8]) -> Result<bool, Refusal> {
        self.leases.keep_alive();
        // A rename would part a file from its other names, and under standard WASI from its mode.
        let may_rename =
            original.status.links <= 1 && (self.workspace.imports.staging.is_some() || self.workspace.atomic);
        let filled = self.leases.of(&original.place).filter(|_| may_rename).map(|lock| lock.fill(content));
        Ok(filled.transpose().map_err(|error| original.place.failed(error))?.is_some())
    }

    fn rewrite(
        &mut self,
        original: &'a Original,
        content: &[u8],
        is_staged: bool,
        may_undo: bool,
    ) -> Result<(), Refusal> {
        let (place, failed) = (&original.place, |error| original.place.failed(error));
        original.check_bytes()?;
        let staged = self.leases.of(place).filter(|_| is_staged);
        let can_replace =
            staged.as_ref().map_or(Ok(false), |staged| imitate(self.workspace, staged, place)).map_err(failed)?;
        original.check_status()?;
        match staged.filter(|_| can_replace).map(|staged| self.rollback.replace(staged, place, may_undo)) {
            // No hard link could keep the old file, or it is a mount point.
            None | Some(Err(ErrorCode::Unsupported | ErrorCode::NotPermitted | ErrorCode::Busy)) => {}
            Some(replaced) => return replaced.map_err(failed),
        }
        if may_undo && !original.is_whole() {
            return Err(place.refuse(PathProblem::TooLarge { cap: self.workspace.max_file_bytes }));
        }
        self.leases.of(place).map_or(Ok(()), |lock| lock.check()).map_err(failed)?;
        self.rollback.write_in_place(original, content).map_err(failed)
    }
}

/// Whether the staged file may stand in for `like`.
fn imitate(workspace: &Workspace, staged: &Lease, like: &Place) -> Result<bool, ErrorCode> {
    let Some(staging) = workspace.imports.staging else { return Ok(true) };
    (staging.imitate)(&like.parent().open_folder()?, staged.place.name(), like.name())
}
