//! drawknife's own names and replies, from which the other dialects take what they do not change.

use super::Dialect;
use crate::protocol::{Call, Names, Reply, Run, Tool};
use crate::refusal::Refusal;
use crate::search::{Listed, Piece, Search};
use crate::text::lines::Numbering;
use crate::tools::apply_patch::{self, ApplyPatch};
use crate::tools::edit::{self, Edit};
use crate::tools::find::{self, Find};
use crate::tools::grep::{self, Grep};
use crate::tools::ls::{self, Ls};
use crate::tools::multi_edit::{self, MultiEdit};
use crate::tools::read::{self, Read};
use crate::tools::shell::{self, Bash, Job};
use crate::tools::undo::{self, Undo};
use crate::tools::write::{self, Write};
use crate::{BashOptions, words};

pub const DIALECT: Dialect =
    Dialect::new("default", Numbering::Plain("|"), &[READ, WRITE, EDIT, MULTI_EDIT, GREP, FIND, LS, BASH, JOB]);

pub const READ: Tool = Tool::new("read", Read::FIELDS, Run::Look(|call, args| read(call, &args.request())))
    .shaped("read", &[Read::path, Read::offset, Read::limit, Read::column, Read::outline, Read::encoding])
    .about(
        "Read a text file as `N|text` lines (`N|` is not part of the file), or view an image. \
         A final note says how to continue.",
    );

pub const WRITE: Tool = Tool::new("write", Write::FIELDS, Run::Change(|call, args| write(call, args.request())))
    .shaped("write", &[Write::path, Write::content, Write::encoding])
    .about(
        "Create or overwrite a whole file with exactly this content, making its folders. \
         To overwrite a file, <read> it first. For part of a file, use <edit>.",
    );

pub const EDIT: Tool = Tool::new("edit", Edit::FIELDS, Run::Change(|call, args| edit(call, &args.request()))).about(
    "Replace <old_text> with <new_text> in a file. It must match exactly, whitespace included, and only once. \
     Copy it from <read>, without line numbers. <replace_all> takes every match. \
     <whole_word> skips matches inside longer words. A BOM is hidden, CRLF matches as LF, and both are kept. \
     To insert lines, leave <old_text> empty and set <insert_line>: after that line, 0 for the top, -1 to append. \
     A miss shows the nearest text, and a change that breaks the syntax says so.",
);

pub const MULTI_EDIT: Tool =
    Tool::new("multi_edit", MultiEdit::FIELDS, Run::Batch(|call, args| multi_edit(call, args.request()))).about(
        "Make several changes in order, in one file or many: all or none. \
         An entry has <path> and is an edit as in <edit>, a whole file (<content>), a move (<move_to>) or a <delete>. \
         With <glob> in place of <path>, an edit goes to every file that matches and holds <old_text>: \
         add <replace_all> and <whole_word> to rename a symbol in one call.",
    );

pub const APPLY_PATCH: Tool = Tool::new(
    "apply_patch",
    ApplyPatch::FIELDS,
    Run::Batch(|call, args| {
        Ok(words::patched(&apply_patch::run(call.workspace, &args.request())?, call.view.budget).into())
    }),
)
.shaped("apply_patch", &[ApplyPatch::patch])
.about(
    "Add, update, move and delete files with one patch, which lands whole or not at all:\n\
     *** Begin Patch\n\
     *** Add File: path\n+every line\n\
     *** Update File: path\n*** Move to: new path (optional)\n\
     @@ a line above the change (optional)\n context\n-removed\n+added\n\
     *** End of File (optional)\n\
     *** Delete File: path\n\
     *** End Patch\n\
     Lines must match exactly, and hunks go in file order. \
     Give each enough context to be unique, or an @@ line: then the first match after it is used. \
     A hunk of only + lines goes after its @@ line, or at the end. Line endings and a BOM are kept.",
);

pub const GREP: Tool =
    Tool::new("grep", Grep::FIELDS, Run::Search(|call, args| grep::begin(call.workspace, &args.request(), call.view)))
        .shaped(
            "grep",
            &[
                Grep::pattern,
                Grep::path,
                Grep::glob,
                Grep::literal,
                Grep::ignore_case,
                Grep::context,
                Grep::mode,
                Grep::limit,
                Grep::include_ignored,
                Grep::before,
                Grep::after,
                Grep::encoding,
            ],
        )
        .about("Search files by regex (ripgrep's syntax). Gives `path:N:text`. Skips binary and git-ignored files.");

pub const FIND: Tool = Tool::new(
    "find",
    Find::FIELDS,
    Run::Search(|call, args| find::begin(call.workspace, &args.request(), call.view)),
)
.shaped("find", &[Find::pattern, Find::path, Find::limit, Find::include_ignored])
.about(
    "Find paths by glob, such as `src/**/*.{js,ts}`. With no / it matches names at any depth. Skips git-ignored files.",
);

pub const LS: Tool = Tool::new("ls", Ls::FIELDS, Run::Look(|call, args| ls(call, &args.request())))
    .shaped("ls", &[Ls::path, Ls::limit])
    .about("List one folder, hiding nothing. Folders end in /, links in @.");

pub const BASH: Tool = Tool::new("bash", Bash::FIELDS, Run::Bash(|call, args| bash(call, &args.request())))
    .shaped("bash", &[Bash::command, Bash::timeout, Bash::cwd, Bash::background, Bash::terminal])
    .about(
        "Run a command in a fresh bash in the workspace, with no stdin; cd and variables do not carry over. \
         Gives stdout, stderr and a non-zero exit code. With no timeout, after 30 s it goes on as a <job>.",
    );

pub const JOB: Tool = Tool::new("job", Job::FIELDS, Run::Job(|_, args| shell::job_options(args.request())))
    .shaped("job", &[Job::id, Job::wait, Job::kill, Job::offset, Job::until, Job::input])
    .about("Get a job's state and new output, or page through cut output. No <id> lists the jobs.");

pub fn bash(call: &Call, request: &Bash) -> Result<BashOptions, Refusal> {
    shell::bash_options(call.workspace, request, call.names.get(Bash::background.key))
}

/// Every dialect offers it, where the host keeps a history.
pub const UNDO: Tool = Tool::new(
    "undo",
    Undo::FIELDS,
    Run::Change(|call, args| Ok(words::history::undone(&undo::run(call.workspace, &args.request())?, call.names).into())),
)
.about("Take back your latest change to files, a command's too, or the one with <id>. Repeat to go further back. <list> shows them.");

pub fn read(call: &mut Call, request: &Read) -> Result<Reply, Refusal> {
    Ok(words::shown(read::run(call.workspace, request, call.view)?, call.names))
}

pub fn write(call: &mut Call, request: Write) -> Result<Reply, Refusal> {
    Ok(words::written(&write::run(call.workspace, request)?).into())
}

pub fn edit(call: &mut Call, request: &Edit) -> Result<Reply, Refusal> {
    Ok(words::edited(&edit::run(call.workspace, request)?).into())
}

pub fn multi_edit(call: &mut Call, request: MultiEdit) -> Result<Reply, Refusal> {
    Ok(words::batch(&multi_edit::run(call.workspace, request)?, call.view.budget).into())
}

pub fn ls(call: &mut Call, request: &Ls) -> Result<Reply, Refusal> {
    let (folder, listed) = ls::run(call.workspace, request, call.view)?;
    Ok(words::listed(listed, &format!("{folder} is empty"), call.names).into())
}

/// Takes every step of a search on this instance.
pub fn search(call: &Call, (search, first): (Search, Piece)) -> Result<Reply, Refusal> {
    Ok(found(search.run(first, call.workspace)?, call.names))
}

/// The reply to a search.
pub fn found(listed: Listed, names: &Names) -> Reply {
    words::listed(listed, "no matches", names).into()
}
