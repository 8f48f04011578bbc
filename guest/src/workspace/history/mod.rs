//! What each call replaced, kept in the host's store so that it can be undone. `docs/undo.md` has the design.
//!
//! A change is one file (`record`, `section`) in its workspace's folder (`shelf`, `log`, `prune`). A file call hands
//! over its change as it commits (`saves`). A command's is found by comparing (`commands`, `survey`, `capture`,
//! `judge`) the tree with a copy of it (`mirror`). An undo is a change set like any other (`choose`, `restore`, `reverse`).

mod capture;
mod choose;
mod commands;
mod inspector;
mod judge;
mod log;
mod mirror;
mod prune;
mod reach;
mod record;
mod restore;
mod reverse;
mod saves;
mod section;
mod shelf;
mod source;
mod survey;

use std::rc::Rc;

pub use choose::{Difference, Summary};
pub use restore::Undone;

use super::fs::place::Root;
use super::{Place, Workspace};
use crate::change::{Cause, Kept};
use crate::imports::Store;
use crate::text::clip;
use commands::Commands;
use log::Log;
use reach::Reach;

const TITLE_CHARACTERS: usize = 80;

pub struct History {
    log: Log,
    commands: Commands,
    /// Otherwise every change to the workspace counts as its own.
    is_conversation: bool,
    /// What the next commit is put down to.
    cause: Cause,
}

impl History {
    /// It touches nothing until it has something to keep.
    pub(super) fn new(store: Store, roots: &[Rc<Root>], is_conversation: bool) -> History {
        let workspaces = roots.iter().filter(|root| !root.read_only).cloned().collect();
        let log = Log::new(store, Reach { workspaces, repositories: Vec::new() });
        History { log, commands: Commands::default(), is_conversation, cause: Cause::default() }
    }
}

impl Workspace {
    /// Names the tool that the next change is made by.
    pub fn begin_call(&mut self, tool: &str) {
        self.history.iter_mut().for_each(|history| history.cause = Cause { tool: tool.into(), ..Cause::default() });
    }

    /// A private folder that git does not see. Absent if no history is kept.
    pub(super) fn shelf(&mut self) -> Option<Place> {
        Some(self.history.as_mut()?.log.shelf().ok()?.folder.clone())
    }

    pub fn begin_command(&mut self, number: u32, tool: &str, command: &str) {
        let cause = Cause { tool: tool.into(), command: Some(clip(command, TITLE_CHARACTERS)), ..Cause::default() };
        self.with_history(|history, workspace| history.commands.begin(workspace, &mut history.log, number, cause));
    }

    /// Absent if there is no history.
    pub fn end_command(&mut self, number: u32) -> Option<Kept> {
        self.with_history(|History { commands, log, .. }, workspace| {
            commands.end(workspace, log, Some(number)).unwrap_or(Kept { is_unwatched: true, ..Kept::default() })
        })
    }

    fn with_history<T>(&mut self, work: impl FnOnce(&mut History, &mut Workspace) -> T) -> Option<T> {
        let mut history = self.history.take()?;
        let value = work(&mut history, self);
        self.history = Some(history);
        Some(value)
    }
}
