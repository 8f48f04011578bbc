//! OpenCode: `filePath`, and a read that is wrapped in tags and also lists folders.

use super::Dialect;
use super::own::{self, BASH, EDIT, FIND, GREP, JOB, READ, WRITE};
use super::shared::{DESCRIPTION, READ_WITH_COLONS, TIMEOUT_MS};
use crate::protocol::{Args, Call, Reply, Run};
use crate::refusal::Refusal;
use crate::text::excerpt;
use crate::text::lines::Numbering;
use crate::tools::ls::{self, Ls};
use crate::tools::{edit::Edit, find::Find, read::Read, shell::Bash, write::Write};

pub const DIALECT: Dialect = Dialect::new(
    "opencode",
    Numbering::Plain(": "),
    &[
        READ.shaped("read", &[Read::path.named("filePath"), Read::offset, Read::limit])
            .about(READ_WITH_COLONS)
            .run(Run::Look(tagged_read)),
        WRITE.shaped("write", &[Write::path.named("filePath"), Write::content]),
        EDIT.shaped(
            "edit",
            &[
                Edit::path.named("filePath"),
                Edit::old_text.named("oldString"),
                Edit::new_text.named("newString"),
                Edit::replace_all.named("replaceAll"),
            ],
        ),
        GREP,
        FIND.shaped(
            "glob",
            &[Find::pattern, Find::path, Find::limit.default("100").unlisted(), Find::files_only.fixed("true")],
        ),
        BASH.shaped(
            "bash",
            &[
                Bash::command,
                TIMEOUT_MS,
                Bash::cwd.named("workdir"),
                Bash::background,
                Bash::terminal,
                DESCRIPTION.unlisted(),
            ],
        ),
        JOB,
    ],
);

fn tagged_read(call: &mut Call, args: Args) -> Result<Reply, Refusal> {
    let request: Read = args.request();
    let is_folder = ls::is_folder(call.workspace, &request.path);
    let shown =
        excerpt(call.workspace.resolve(&request.path)?.place.shown().as_bytes(), usize::MAX, call.view.budget / 16);
    let head =
        format!("<path>{shown}</path>\n<type>{}</type>\n<content>\n", if is_folder { "directory" } else { "file" });
    let tail = "\n</content>";
    call.view.budget -= head.len() + tail.len();
    let reply = if is_folder {
        let offset = request.offset.map(|offset| offset.max(1) as u64);
        own::ls(call, &Ls { path: Some(request.path), limit: request.limit.unwrap_or(u64::MAX), offset })?
    } else {
        own::read(call, &request)?
    };
    Ok(if reply.image.is_some() { reply } else { format!("{head}{}{tail}", reply.text).into() })
}
