//! The one function that changes files, all of them or none, whatever fails or crashes.
//!
//! A call takes a [`Lease`] on the work folders that it needs (`claim`, `turn`, `work_folder`), and
//! works out a [`ChangeSet`]. That becomes staged files and steps (`stage`, `step`). One rename needs
//! nothing more, and may do without a work folder (`marks`). Anything else is written down first (`record`), so that
//! it can be taken back (`rollback`): at once if a step fails, or by the next call after a crash (`recovery`).

mod apply;
mod change_set;
mod claim;
mod folders;
mod hard_links;
mod in_place;
mod lease;
mod marks;
mod original;
mod record;
mod recovery;
mod rollback;
mod stage;
mod step;
mod syntax;
mod system;
mod turn;
mod work_folder;

pub use change_set::{Change, ChangeSet, Content, New};
pub use lease::Lease;
pub use original::Original;
pub use turn::{BLOCKED, BUSY};

use super::Workspace;
use crate::refusal::Refusal;
use stage::Stage;

impl Workspace {
    pub(super) fn commit(&mut self, ChangeSet { changes, mut lease }: ChangeSet) -> Result<(), Refusal> {
        let staged = Stage::all(self, &mut lease, &changes)?;
        // The disk is busy with the new files, and no old one has changed: the time to look at both.
        let broken = self.syntax_notes(&changes, &mut lease)?;
        let pending = self.keep(&changes, staged.new_folders());
        let notes = staged.apply(&mut lease);
        self.settle(pending, &notes);
        notes?.into_iter().chain(broken).for_each(|note| self.note(note));
        Ok(())
    }
}
