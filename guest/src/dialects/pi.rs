//! Pi: no line numbers, and a batch of edits that all match the original text.

use super::Dialect;
use crate::Session;
use crate::protocol::{Args, Names, Parameter, Reply, Tool, Type};
use crate::refusal::{PathProblem, Refusal};
use crate::text::lines::Numbering;
use crate::text::splice::Splice;
use crate::text::{common_prefix, plural};
use crate::tools::edit::{self, EDIT, NEW_TEXT, OLD_TEXT};
use crate::tools::find::{FIND, PATTERN};
use crate::tools::grep::{CONTEXT, GLOB, GREP, IGNORE_CASE, LITERAL};
use crate::tools::read::{LINES, OFFSET, READ};
use crate::tools::shell::{BASH, COMMAND, TIMEOUT};
use crate::tools::write::{self, WRITE};
use crate::tools::{FOLDER, LIMIT, PATH, ls::LS, multi_edit};
use crate::workspace::Draft;

const OLD: Parameter = OLD_TEXT.named("oldText");
const NEW: Parameter = NEW_TEXT.named("newText");

const BATCH: Tool = EDIT
    .shaped("edit", &[PATH, Parameter::optional("edits", Type::List(&[OLD, NEW])), OLD.or_absent(), NEW.or_absent()])
    .about(
        "Replace texts in one file, all or none. Give <edits>, or one <old_text> and <new_text>. \
         Each <old_text> must match the original file exactly and only once, and they must not overlap. \
         A BOM is hidden, CRLF matches as LF, and new lines take the file's ending.",
    )
    .run(batch);

pub const DIALECT: Dialect = Dialect::new(
    "pi",
    Numbering::None,
    &[
        READ.shaped("read", &[PATH, OFFSET, LINES]).about(
            "Read a text file, or view a PNG, JPEG, GIF or WebP image. A long file comes in pages, and a final \
             note says how to continue.",
        ),
        WRITE.run(|session, args, _| {
            let written = write::write(session, args)?;
            Ok(format!("Successfully wrote {} bytes to {}{}", written.bytes, written.path, written.notes).into())
        }),
        BATCH,
        BASH.shaped(
            "bash",
            &[
                COMMAND,
                TIMEOUT.about("Seconds: 600 by default and at most"),
                Parameter::optional("default_ms", Type::Number).fixed("600000"),
            ],
        ),
        GREP.shaped(
            "grep",
            &[
                PATTERN,
                FOLDER,
                GLOB,
                IGNORE_CASE.named("ignoreCase"),
                LITERAL,
                CONTEXT,
                LIMIT.default("100"),
                Parameter::flag("spaced").fixed("true"),
            ],
        ),
        FIND.shaped("find", &[PATTERN, FOLDER, LIMIT.default("1000"), Parameter::flag("smart_case").fixed("true")]),
        LS,
    ],
);

fn batch(session: &mut Session, args: Args, _: &Names) -> Result<Reply, Refusal> {
    let mut edits = args.list("edits");
    match (args.has("old_text"), args.has("new_text")) {
        (true, true) => edits.push(args),
        (false, false) => {}
        _ => return Err(Refusal::Rule("<old_text> and <new_text> go together; send both")),
    }
    let mut draft = Draft::begin(&mut session.workspace, [args.text("path")])?;
    let document = draft.edit(args.text("path"))?;
    let found = multi_edit::each(&edits, |one, explain| {
        let matches = edit::find(draft.bytes(&document), &document.path, edit::replacement(one)?, explain)?;
        Ok(matches
            .splices()
            .map(|splice| Splice { text: splice.text.into_owned().into(), ..splice })
            .collect::<Vec<_>>())
    })?;
    let mut splices: Vec<(usize, Splice)> = (1..).zip(found.into_iter().flatten()).collect();
    splices.sort_by_key(|(_, splice)| splice.range.start);
    if let Some([(first, _), (second, _)]) = splices.windows(2).find(|pair| pair[0].1.range.end > pair[1].1.range.start)
    {
        return Err(Refusal::about(&document.path, PathProblem::Overlap { first: *first, second: *second }));
    }
    let content = draft.spliced(&document, splices.into_iter().map(|(_, splice)| splice))?;
    if content.len() == draft.bytes(&document).len() && common_prefix(&content, draft.bytes(&document)) == content.len()
    {
        return Err(Refusal::Rule("together these edits leave the file the same; check each <new_text>"));
    }
    draft.set(&document, content)?;
    draft.commit()?;
    Ok(format!("Successfully replaced {} in {}", plural(edits.len(), "block"), document.path).into())
}
