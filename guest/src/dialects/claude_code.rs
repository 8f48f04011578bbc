//! Claude Code.

use serde_json::json;

use super::Dialect;
use super::own::{BASH, EDIT, FIND, GREP, JOB, READ, WRITE};
use super::shared::{AFTER, AROUND, BEFORE, DASH_I, DESCRIPTION, FILE_TYPE, READ_WITH_TABS, TIMEOUT_MS, json_reply};
use crate::protocol::{Args, Call, Reply, Run, Tool};
use crate::refusal::Refusal;
use crate::request::{Parameter, Type};
use crate::text::excerpt;
use crate::text::lines::Numbering;
use crate::tools::notebook_edit::{self, CELL_TYPES, Mode, NotebookEdit};
use crate::tools::{edit::Edit, find::Find, grep::Grep, read::Read, shell::Bash, write::Write};

const MODES: Type = Type::Choice(&["content", "files_with_matches", "count"]);

pub const DIALECT: Dialect = Dialect::new(
    "claude-code",
    Numbering::Plain("\t"),
    &[
        READ.shaped(
            "Read",
            &[
                Read::path.named("file_path"),
                Read::offset,
                Read::limit,
                Parameter::unused("allow_large", Type::Flag).unlisted(),
                Parameter::unused("pages", Type::Filter).unlisted(),
            ],
        )
        .about(READ_WITH_TABS),
        WRITE.shaped("Write", &[Write::path.named("file_path"), Write::content]),
        EDIT.shaped(
            "Edit",
            &[
                Edit::path.named("file_path"),
                Edit::old_text.named("old_string"),
                Edit::new_text.named("new_string"),
                Edit::replace_all,
            ],
        ),
        NOTEBOOK_EDIT,
        FIND.shaped("Glob", &[Find::pattern, Find::path, Find::limit.fixed("100"), Find::files_only.fixed("true")]),
        GREP.shaped(
            "Grep",
            &[
                Grep::pattern,
                Grep::path,
                Grep::glob,
                Grep::spaced_globs.fixed("true"),
                FILE_TYPE,
                Grep::mode.of(MODES).named("output_mode").default("\"files_with_matches\""),
                AFTER,
                BEFORE,
                AROUND,
                Grep::context,
                Grep::numbers.named("-n"),
                DASH_I,
                Grep::only_matching.named("-o"),
                Grep::limit.of(Type::Limit).named("head_limit").default("250").about("0 for no limit"),
                Grep::offset,
                Grep::multiline,
            ],
        )
        .about(
            "Search file contents by regular expression (ripgrep's syntax), sorted by path. \
             Gives the files that match, or with <mode> the lines (`path:N:text`) or counts. \
             Binary files and what .gitignore excludes are skipped.",
        ),
        BASH.shaped(
            "Bash",
            &[
                Bash::command,
                TIMEOUT_MS,
                DESCRIPTION,
                Bash::background.named("run_in_background"),
                Bash::unconfined.named("dangerouslyDisableSandbox").unlisted(),
            ],
        ),
        JOB,
    ],
);

const NOTEBOOK_EDIT: Tool = Tool::new("notebook_edit", NotebookEdit::FIELDS, Run::Change(edit_notebook))
    .shaped(
        "NotebookEdit",
        &[
            NotebookEdit::path.named("notebook_path"),
            NotebookEdit::content.named("new_source"),
            NotebookEdit::cell_id,
            NotebookEdit::cell_type.of(CELL_TYPES),
            NotebookEdit::edit_mode.default("\"replace\""),
        ],
    )
    .about(
        "Replace, insert or delete one cell of a Jupyter notebook, leaving the rest of the file as it is. \
         A replaced cell loses its outputs. A new cell needs <cell_type>, and goes after <cell_id>, or first \
         without one.",
    );

fn edit_notebook(call: &mut Call, args: Args) -> Result<Reply, Refusal> {
    let request: NotebookEdit = args.request();
    let cell = notebook_edit::run(call.workspace, &request)?;
    let (mode, source) = match request.edit_mode.unwrap_or_default() {
        Mode::Replace => ("replace", &*request.content),
        Mode::Insert => ("insert", &*request.content),
        Mode::Delete => ("delete", ""),
    };
    // Even with every character escaped, the result stays whole JSON within the budget.
    let short = |text: &str| excerpt(text.as_bytes(), 0, (call.view.budget / 25).min(2000));
    let result = json!({
        "cell_id": cell.id,
        "cell_type": cell.cell_type,
        "language": cell.language,
        "edit_mode": mode,
        "old_source": short(&cell.old_source),
        "new_source": short(source),
    });
    Ok(json_reply(call, result))
}
