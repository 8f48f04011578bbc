//! Pi: no line numbers, and a batch of edits that all match the original text.

use super::Dialect;
use super::own::{BASH, FIND, GREP, LS, READ, WRITE};
use crate::protocol::{Run, Tool};
use crate::request::Type;
use crate::text::lines::Numbering;
use crate::text::plural;
use crate::tools::parallel_edit::{self, Pair, ParallelEdit};
use crate::tools::write::{self, Write};
use crate::tools::{find::Find, grep::Grep, read::Read, shell::Bash};

const PAIRS: Type = Type::List(&[Pair::old_text.named("oldText"), Pair::new_text.named("newText")]);

const EDIT: Tool = Tool::new(
    "edit",
    ParallelEdit::FIELDS,
    Run::Change(|call, args| {
        let (path, count) = parallel_edit::run(call.workspace, args.request())?;
        Ok(format!("Successfully replaced {} in {path}", plural(count, "block")).into())
    }),
)
.shaped(
    "edit",
    &[
        ParallelEdit::path,
        ParallelEdit::edits.of(PAIRS),
        ParallelEdit::old_text.named("oldText"),
        ParallelEdit::new_text.named("newText"),
    ],
)
.about(
    "Replace texts in one file, all or none. Give <edits>, or one <old_text> and <new_text>. \
     Each <old_text> must match the original file exactly and only once, and they must not overlap. \
     A BOM is hidden, CRLF matches as LF, and new lines take the file's ending.",
);

pub const DIALECT: Dialect = Dialect::new(
    "pi",
    Numbering::None,
    &[
        READ.shaped("read", &[Read::path, Read::offset, Read::limit]).about(
            "Read a text file, or view a PNG, JPEG, GIF or WebP image. A long file comes in pages, and a final \
             note says how to continue.",
        ),
        WRITE.shaped("write", &[Write::path, Write::content]).run(Run::Change(|call, args| {
            let written = write::run(call.workspace, args.request())?;
            Ok(format!("Successfully wrote {} bytes to {}", written.bytes, written.path).into())
        })),
        EDIT,
        BASH.shaped(
            "bash",
            &[
                Bash::command,
                Bash::timeout.about("Seconds: 600 by default and at most"),
                Bash::default_ms.fixed("600000"),
            ],
        ),
        GREP.shaped(
            "grep",
            &[
                Grep::pattern,
                Grep::path,
                Grep::glob,
                Grep::ignore_case.named("ignoreCase"),
                Grep::literal,
                Grep::context,
                Grep::limit,
                Grep::spaced.fixed("true"),
            ],
        ),
        FIND.shaped("find", &[Find::pattern, Find::path, Find::limit, Find::smart_case.fixed("true")]),
        LS,
    ],
);
