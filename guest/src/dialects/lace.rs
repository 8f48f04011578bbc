//! lace: one `file_edit` that replaces, inserts and appends.

use super::Dialect;
use super::own::{BASH, EDIT, READ, WRITE};
use super::shared::READ_WITH_TABS;
use crate::text::lines::Numbering;
use crate::tools::{edit::Edit, read::Read, write::Write};

pub const DIALECT: Dialect = Dialect::new(
    "lace",
    Numbering::Aligned,
    &[
        READ.shaped("file_read", &[Read::path, Read::offset.named("startLine"), Read::end_line.named("endLine")])
            .about(READ_WITH_TABS),
        WRITE.shaped("file_write", &[Write::path, Write::content, Write::create_dirs.named("createDirs")]),
        EDIT.shaped(
            "file_edit",
            &[Edit::path, Edit::old_text, Edit::new_text, Edit::replace_all, Edit::insert_line.default("-1")],
        )
        .about(
            "Replace, insert or append text in a file. Send raw, unescaped strings: a real line break, never a \
             backslash and an n. \
             To replace, give <old_text>: it must match exactly and only once, unless <replace_all> is set. \
             To insert, leave <old_text> empty and set <insert_line>: after that line, 0 for the top. \
             To append, leave <old_text> empty and omit <insert_line>. \
             A BOM is hidden, CRLF matches as LF, and new lines take the file's ending.",
        ),
        BASH,
    ],
);
