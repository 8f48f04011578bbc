//! eve: JSON results.

use serde_json::json;

use super::Dialect;
use super::own::{BASH, EDIT, READ, WRITE};
use super::shared::{READ_WITH_COLONS, json_reply};
use crate::protocol::Run;
use crate::text::lines::Numbering;
use crate::tools::edit::{self, Edit};
use crate::tools::read::Read;
use crate::tools::write::{self, Write};

pub const DIALECT: Dialect = Dialect::new(
    "eve",
    Numbering::Plain(": "),
    &[
        READ.shaped("read_file", &[Read::path.named("filePath"), Read::offset, Read::limit]).about(READ_WITH_COLONS),
        WRITE.shaped("write_file", &[Write::path.named("filePath"), Write::content]).run(Run::Change(|call, args| {
            let written = write::run(call.workspace, args.request())?;
            Ok(json_reply(call, json!({ "existed": written.old.is_some(), "path": written.path })))
        })),
        EDIT.shaped(
            "edit_file",
            &[Edit::path.named("filePath"), Edit::old_text.named("oldString"), Edit::new_text.named("newString")],
        )
        .run(Run::Change(|call, args| {
            let edited = edit::run(call.workspace, &args.request())?;
            Ok(json_reply(call, json!({ "path": edited.path, "replacements": edited.replacements })))
        })),
        BASH,
    ],
);
