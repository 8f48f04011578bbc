//! `edit`: replace a literal text, or insert lines.

use super::PATH;
use crate::Session;
use crate::protocol::{Args, Parameter, Role, Tool, Type, fit};
use crate::refusal::{PathProblem, Refusal};
use crate::text::matching::{self, Matches, Mismatch, Replacement};
use crate::text::{self, lines, nearest, plural, splice};
use crate::workspace::{Document, Draft};

pub const OLD_TEXT: Parameter = Parameter::required("old_text", Type::Text);
pub const NEW_TEXT: Parameter = Parameter::required("new_text", Type::Text);
pub const REPLACE_ALL: Parameter = Parameter::flag("replace_all");
pub const WHOLE_WORD: Parameter = Parameter::flag("whole_word");
pub const INSERT_LINE: Parameter = Parameter::optional("insert_line", Type::Integer);

pub const EDIT: Tool = Tool {
    name: "edit",
    key: "edit",
    role: Role::Change,
    about: "Replace <old_text> with <new_text> in a file. It must match exactly, whitespace included, and only once. \
            Copy it from <read>, without line numbers. <replace_all> takes every match. \
            <whole_word> skips matches inside longer words. \
            A BOM is hidden, CRLF matches as LF, and new lines take the file's ending; \
            an <old_text> with a CR is first tried on the raw bytes, and then <new_text> goes in as given. \
            To insert lines, leave <old_text> empty and set <insert_line>: after that line, 0 for the top, -1 \
            to append.",
    parameters: &[PATH, OLD_TEXT, NEW_TEXT, REPLACE_ALL, WHOLE_WORD, INSERT_LINE],
    run: |session, args, _| Ok(edit(session, args)?.text.into()),
};

pub struct Edited {
    /// The whole reply.
    pub text: String,
    pub path: String,
    /// 0 for an insertion.
    pub replacements: u64,
    pub line: u64,
}

pub fn edit(session: &mut Session, args: Args) -> Result<Edited, Refusal> {
    let (path, new) = (args.text("path"), args.text("new_text"));
    if let ("", Some(after)) = (args.text("old_text"), args.integer("insert_line")) {
        return insert(session, path, after, new);
    }
    let request = replacement(args)?;
    let mut draft = Draft::begin(&mut session.workspace, [path])?;
    let document = draft.edit(path)?;
    let (count, line) = replace(&mut draft, &document, request, true)?;
    draft.commit()?;

    let place = if count == 1 { " at" } else { ", first at" };
    let text = format!("[edited {}: replaced {}{place} line {line}]", document.path, plural(count, "occurrence"));
    Ok(Edited { text: fit(text, session.budget), path: document.path, replacements: count, line: line as u64 })
}

/// Inserts whole lines after line `after`: 0 for the top, -1 for the end.
pub fn insert(session: &mut Session, path: &str, after: i64, new: &str) -> Result<Edited, Refusal> {
    if new.is_empty() {
        return Err(Refusal::Rule(
            "the text to insert is empty, so the file would stay the same; for a blank line, send a line break",
        ));
    }
    check_no_nul(new)?;
    let mut draft = Draft::begin(&mut session.workspace, [path])?;
    let document = draft.edit(path)?;
    let bytes = draft.bytes(&document);
    let lines = lines::count(&bytes[text::start(bytes)..]);
    let after = if after == -1 { Some(lines) } else { usize::try_from(after).ok().filter(|&after| after <= lines) };
    let after = after.ok_or_else(|| Refusal::about(&document.path, PathProblem::NoSuchLine { lines }))?;
    let content = draft.spliced(&document, [splice::insertion(bytes, after, new)])?;
    draft.set(&document, content)?;
    draft.commit()?;

    let text = format!(
        "[edited {}: inserted {} at line {}]",
        document.path,
        plural(lines::count(new.as_bytes()), "line"),
        after + 1
    );
    Ok(Edited { text: fit(text, session.budget), path: document.path, replacements: 0, line: after as u64 + 1 })
}

/// The replacement that these arguments ask for, if it could change anything.
pub fn replacement(args: Args<'_>) -> Result<Replacement<'_>, Refusal> {
    let (old, new) = (args.text("old_text"), args.text("new_text"));
    if old.is_empty() {
        return Err(Refusal::Rule(
            "<old_text> is empty; give the text to replace. To insert, set <insert_line>. For a whole file, use \
             <write>.",
        ));
    }
    if old == new {
        return Err(Refusal::Rule("<old_text> and <new_text> are the same; put the changed text in <new_text>"));
    }
    check_no_nul(old).and(check_no_nul(new))?;
    Ok(Replacement { old, new, all: args.flag("replace_all"), whole_word: args.flag("whole_word") })
}

pub fn check_no_nul(text: &str) -> Result<(), Refusal> {
    match memchr::memchr(0, text.as_bytes()) {
        Some(_) => Err(Refusal::Rule("the text holds a NUL, which would make the file binary; leave it out")),
        None => Ok(()),
    }
}

/// Changes the document. Gives the number of replacements and the first one's line.
pub fn replace(
    draft: &mut Draft,
    document: &Document,
    request: Replacement,
    explain: bool,
) -> Result<(u64, usize), Refusal> {
    let (matches, mut count) = (find(draft.bytes(document), &document.path, request, explain)?, 0);
    let line = matches.first_line();
    let content = draft.spliced(document, matches.splices().inspect(|_| count += 1))?;
    draft.set(document, content)?;
    Ok((count, line))
}

/// `explain` spends a few more passes over the file on a miss.
pub fn find<'a>(bytes: &'a [u8], path: &str, request: Replacement<'a>, explain: bool) -> Result<Matches<'a>, Refusal> {
    let problem = |mismatch| match mismatch {
        Mismatch::Absent if explain => {
            PathProblem::Absent(nearest::explain(&matching::shown(bytes), 1, request.old).into())
        }
        Mismatch::Absent => PathProblem::Absent(Box::default()),
        Mismatch::InsideWords => PathProblem::InsideWords,
        Mismatch::Ambiguous(several) => PathProblem::Ambiguous(several),
    };
    matching::find(bytes, request).map_err(|mismatch| Refusal::about(path, problem(mismatch)))
}
