//! Replacements in one file that all match its original text.

use super::{batch, edit};
use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::text::splice::Splice;
use crate::workspace::{Draft, Workspace};

request! {
    pub struct ParallelEdit {
        path: String,
        edits: Vec<Pair> as optional,
        // One more pair.
        old_text: Option<String> as may_be_empty,
        new_text: Option<String> as may_be_empty,
        encoding: Option<String> as everywhere,
    }
}

request! {
    pub struct Pair {
        old_text: String,
        new_text: String,
    }
}

/// Gives the file's path, and the number of replacements.
pub fn run(workspace: &mut Workspace, request: ParallelEdit) -> Result<(String, usize), Refusal> {
    let ParallelEdit { path, mut edits, old_text, new_text, encoding } = request;
    match (old_text, new_text) {
        (old, new) if old.iter().chain(&new).all(String::is_empty) && !edits.is_empty() => {}
        (Some(old_text), Some(new_text)) => edits.push(Pair { old_text, new_text }),
        (None, None) => {}
        _ => return Err(Refusal::Rule("<old_text> and <new_text> go together; send both")),
    }
    let mut draft = Draft::begin(workspace, [&*path])?;
    let document = draft.open(&path, encoding.as_deref())?;
    let path = document.path.clone();
    let found = batch::each(&edits, |pair, explain| {
        draft.keep_alive()?;
        let matches =
            edit::find(draft.text(&document), &path, edit::replacement(&pair.old_text, &pair.new_text)?, explain)?;
        Ok(matches.splices().map(Splice::into_owned).collect::<Vec<_>>())
    })?;
    let mut splices: Vec<(usize, Splice)> = (1..).zip(found.into_iter().flatten()).collect();
    splices.sort_by_key(|(_, splice)| splice.range.start);
    if let Some([(first, _), (second, _)]) = splices.windows(2).find(|pair| pair[0].1.range.end > pair[1].1.range.start)
    {
        return Err(Refusal::about(&path, PathProblem::Overlap { first: *first, second: *second }));
    }
    let content = draft.spliced(&document, splices.into_iter().map(|(_, splice)| splice))?;
    draft.set(document, content)?;
    draft.commit()?;
    Ok((path, edits.len()))
}
