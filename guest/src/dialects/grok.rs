//! Grok Build.

use super::Dialect;
use super::own::{BASH, EDIT, GREP, JOB, LS, READ, WRITE};
use super::shared::{AFTER, AROUND, BEFORE, DASH_I, DESCRIPTION, FILE_TYPE, TIMEOUT_MS};
use crate::protocol::Tool;
use crate::request::{Parameter, Type};
use crate::text::lines::Numbering;
use crate::tools::{edit::Edit, grep::Grep, ls::Ls, read::Read, shell::Bash, write::Write};

pub const READ_PARAMETERS: &[Parameter] = &[Read::path.named("target_file"), Read::offset, Read::limit.default("1000")];
pub const GREP_PARAMETERS: &[Parameter] = &[
    Grep::pattern,
    Grep::path,
    Grep::glob,
    FILE_TYPE,
    Grep::mode.named("output_mode").unlisted(),
    AFTER,
    BEFORE,
    AROUND,
    DASH_I,
    Grep::limit.named("head_limit").default("200"),
    Grep::multiline,
];

pub const LIST_DIR: Tool = LS
    .shaped("list_dir", &[Ls::path.named("target_directory").of(Type::Text).required(), Ls::limit.fixed("1000")])
    .about("List one folder, hiding nothing. Folders end in /.");

pub const TERMINAL: Tool = BASH.shaped(
    "run_terminal_command",
    &[Bash::command, DESCRIPTION, TIMEOUT_MS, Bash::most_ms.fixed("300000"), Bash::background],
);

pub const DIALECT: Dialect = Dialect::new(
    "grok",
    Numbering::Tenth,
    &[
        READ.shaped("read_file", READ_PARAMETERS).about(
            "Read a text file, or view a PNG, JPEG, GIF or WebP image. \
             The first line and every tenth begin with `N→`, which is not part of the file. \
             A long file comes in pages, and a final note says how to continue.",
        ),
        EDIT.shaped(
            "search_replace",
            &[
                Edit::path.named("file_path"),
                Edit::old_text.named("old_string"),
                Edit::new_text.named("new_string"),
                Edit::replace_all,
            ],
        ),
        WRITE.shaped("write", &[Write::path.named("file_path"), Write::content]),
        GREP.shaped("grep", GREP_PARAMETERS),
        LIST_DIR,
        TERMINAL,
        JOB,
    ],
);
