//! Grok's hashline tools: lines are named by anchors.

use super::Dialect;
use super::grok::{GREP_PARAMETERS, LIST_DIR, READ_PARAMETERS, TERMINAL};
use super::own::{GREP, JOB, READ};
use crate::protocol::{Run, Tool};
use crate::request::Type;
use crate::text::lines::Numbering;
use crate::tools::anchor_edit::{self, AnchorEdit, Operation};
use crate::words;

const OPERATIONS: Type =
    Type::List(&[Operation::action.named("op"), Operation::anchor, Operation::end_anchor, Operation::content]);

const EDIT: Tool = Tool::new(
    "edit",
    AnchorEdit::FIELDS,
    Run::Change(|call, args| {
        Ok(words::anchored(&anchor_edit::run(call.workspace, args.request(), call.view.budget)?).into())
    }),
);

pub const DIALECT: Dialect = Dialect::new(
    "hashline",
    Numbering::Anchored,
    &[
        READ.shaped("hashline_read", READ_PARAMETERS).about(
            "Read a text file as `ANCHOR→text` lines, or view a PNG, JPEG, GIF or WebP image. \
             An anchor, such as 12:abc:def, names its line for <edit>. A long file comes in pages.",
        ),
        EDIT.shaped("hashline_edit", &[AnchorEdit::path.named("file_path"), AnchorEdit::edits.of(OPERATIONS)]).about(
            "Edit a file by line anchors, all or none. Every anchor is checked against the file as it was \
             before this call. \
             replace puts <content> in place of the lines from <anchor> to <end_anchor>; empty content deletes them. \
             insert_after adds lines. write, alone, creates or overwrites the whole file. \
             Send content without anchors. The reply has fresh anchors around each change.",
        ),
        GREP.shaped("hashline_grep", GREP_PARAMETERS).about(
            "Search file contents by regular expression (ripgrep's syntax). Gives `path:ANCHOR:text`, sorted by path. \
             Binary files and what .gitignore excludes are skipped.",
        ),
        LIST_DIR,
        TERMINAL,
        JOB,
    ],
);
