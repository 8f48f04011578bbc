//! What `wit/history.wit` exports.

use super::Session;
use crate::dialects::own::BASH;
use crate::protocol::Call;
use crate::words::history::{change_shown, changes_listed, kept};

impl Session {
    pub fn begin_command(&mut self, number: u32, tool: &str, command: &str) {
        self.workspace.begin_command(number, tool, command);
    }

    pub fn end_command(&mut self, number: u32) -> Vec<String> {
        let names = self.dialect.names(&self.tools, BASH);
        Vec::from_iter(self.workspace.end_command(number).map(|it| kept(&it, &names)).filter(|note| !note.is_empty()))
    }

    pub fn show_history(&mut self, id: Option<u32>) -> Result<String, String> {
        self.run(&self.dialect.names(&self.tools, BASH), self.budget, |Call { workspace, .. }| match id {
            Some(id) => Ok(change_shown(&workspace.change(id)?, workspace.show_secrets)),
            None => Ok(changes_listed(&workspace.changes(true, usize::MAX)?)),
        })
    }
}
