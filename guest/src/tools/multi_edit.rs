//! `multi_edit`: edits in order, across files, all or none.

use std::collections::BTreeMap;

use super::PATH;
use super::edit::{self, NEW_TEXT, OLD_TEXT, REPLACE_ALL, WHOLE_WORD};
use crate::Session;
use crate::protocol::{Args, NOTE_BYTES, Names, Parameter, Reply, Role, Tool, Type};
use crate::refusal::Refusal;
use crate::text::plural;
use crate::workspace::Draft;

const MOST_EDITS: usize = 10_000;
/// Later misses are named without their nearest lines, which take time to find.
const MOST_EXPLAINED: usize = 10;

pub const MULTI_EDIT: Tool = Tool {
    name: "multi_edit",
    key: "multi_edit",
    role: Role::Change,
    about: "Apply several exact replacements in order, in one file or many: all of them or none. Each matches \
            as in <edit>. \
            To rename a symbol, send one per file with <replace_all> and <whole_word>. <grep> with mode=files \
            lists those files.",
    parameters: &[Parameter::required("edits", Type::List(&[PATH, OLD_TEXT, NEW_TEXT, REPLACE_ALL, WHOLE_WORD]))],
    run,
};

fn run(session: &mut Session, args: Args, _: &Names) -> Result<Reply, Refusal> {
    let edits = args.list("edits");
    let mut draft = Draft::begin(&mut session.workspace, edits.iter().map(|edit| edit.text("path")))?;
    let changes = each(&edits, |edit, explain| {
        let (request, document) = (edit::replacement(edit)?, draft.edit(edit.text("path"))?);
        Ok((edit::replace(&mut draft, &document, request, explain)?.0, document))
    })?;
    draft.commit()?;

    let mut files = BTreeMap::new();
    for (count, document) in changes {
        files.entry(document.index).or_insert((document.path, 0)).1 += count;
    }
    let lines =
        files.values().map(|(path, count)| format!("[edited {path}: replaced {}]", plural(count, "occurrence")));
    Ok(line_per_file(lines.collect(), session.budget).into())
}

/// Tries every edit of a batch, so that the refusal can name all that fail.
/// `attempt` is told whether to explain a miss.
pub fn each<'a, T>(
    edits: &[Args<'a>],
    mut attempt: impl FnMut(Args<'a>, bool) -> Result<T, Refusal>,
) -> Result<Vec<T>, Refusal> {
    if edits.is_empty() {
        return Err(Refusal::Rule("<edits> is empty; give at least one edit"));
    } else if edits.len() > MOST_EDITS {
        return Err(Refusal::TooMuch { what: "edits", most: MOST_EDITS });
    }
    let (mut results, mut failures) = (Vec::new(), Vec::new());
    for (number, edit) in (1..).zip(edits) {
        match attempt(*edit, failures.len() < MOST_EXPLAINED) {
            Ok(result) => results.push(result),
            Err(refusal @ Refusal::TooMuch { .. }) => return Err(refusal),
            Err(refusal) => failures.push((number, refusal)),
        }
    }
    if failures.is_empty() { Ok(results) } else { Err(Refusal::Edits { failures, total: edits.len() }) }
}

/// As many lines as fit. The note makes plain that the others were saved too.
pub fn line_per_file(mut lines: Vec<String>, budget: usize) -> String {
    let mut size = NOTE_BYTES;
    let fitting = lines.iter().take_while(|line| {
        size += line.len() + 1;
        size <= budget
    });
    let (fitting, all) = (fitting.count(), lines.len());
    if fitting < all {
        lines.truncate(fitting);
        lines
            .push(format!("[{} changed too; the list is cut at the output limit]", plural(all - fitting, "more file")));
    }
    lines.join("\n")
}
