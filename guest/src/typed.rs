//! drawknife's own tools by request and not by name, whatever the dialect. They belong to no conversation.

use crate::dialects::own::{self, DIALECT};
use crate::protocol::{Call, Reply, Tool};
use crate::refusal::Refusal;
pub use crate::tools::edit::{Edit, Edited};
pub use crate::tools::find::Find;
pub use crate::tools::grep::{Grep, Output};
pub use crate::tools::ls::Ls;
pub use crate::tools::multi_edit::{Entry, MultiEdit};
pub use crate::tools::read::Read;
pub use crate::tools::write::Write;
use crate::tools::{edit, find, grep, write};
pub use crate::workspace::Written;
use crate::{Session, Settings, words};

impl Session {
    pub fn read(&mut self, request: &Read) -> Result<Reply, String> {
        self.typed(own::READ.first(4), |call| own::read(call, request))
    }

    /// Gives the reply's text too.
    pub fn write(&mut self, request: Write) -> Result<(String, Written), String> {
        self.with_result(own::WRITE.first(2), |call| write::run(call.workspace, request), words::written)
    }

    /// Gives the reply's text too.
    pub fn edit(&mut self, request: &Edit) -> Result<(String, Edited), String> {
        self.with_result(own::EDIT.first(6), |call| edit::run(call.workspace, request), words::edited)
    }

    pub fn multi_edit(&mut self, request: MultiEdit) -> Result<Reply, String> {
        self.typed(own::MULTI_EDIT, |call| own::multi_edit(call, request))
    }

    pub fn grep(&mut self, request: &Grep) -> Result<Reply, String> {
        self.typed(own::GREP.first(9), |call| {
            grep::begin(call.workspace, request, call.view).and_then(|begun| own::search(call, begun))
        })
    }

    pub fn find(&mut self, request: &Find) -> Result<Reply, String> {
        self.typed(own::FIND, |call| {
            find::begin(call.workspace, request, call.view).and_then(|begun| own::search(call, begun))
        })
    }

    pub fn ls(&mut self, request: &Ls) -> Result<Reply, String> {
        self.typed(own::LS, |call| own::ls(call, request))
    }

    fn typed(&mut self, tool: Tool, run: impl FnOnce(&mut Call) -> Result<Reply, Refusal>) -> Result<Reply, String> {
        self.reply(&DIALECT.names(&DIALECT.offer(&Settings::default(), false)?.into(), tool), false, run)
    }

    fn with_result<T>(
        &mut self,
        tool: Tool,
        run: impl FnOnce(&mut Call) -> Result<T, Refusal>,
        words: fn(&T) -> String,
    ) -> Result<(String, T), String> {
        let mut result = None;
        let reply = self.typed(tool, |call| Ok(words(result.insert(run(call)?)).into()))?;
        Ok((reply.text, result.expect("a reply is made from a result")))
    }
}
