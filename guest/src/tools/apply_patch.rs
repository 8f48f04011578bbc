//! `apply_patch`: add, update, move and delete files, all or none.

use super::edit::check_no_nul;
use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::text::patch::{self, Hunk, Section};
use crate::text::{hunks, splice};
use crate::workspace::{Document, Draft, Workspace};

const MOST_STEPS: usize = 10_000;

request! {
    pub struct ApplyPatch {
        patch: String,
        encoding: Option<String> as everywhere,
    }
}

#[derive(Default)]
pub struct Patched {
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub deleted: Vec<String>,
}

pub fn run(workspace: &mut Workspace, request: &ApplyPatch) -> Result<Patched, Refusal> {
    check_no_nul(&request.patch)?;
    let sections = patch::parse(&request.patch).map_err(Refusal::Patch)?;
    let steps =
        sections.iter().map(|section| if let Section::Update { hunks, .. } = section { hunks.len().max(1) } else { 1 });
    if steps.sum::<usize>() > MOST_STEPS {
        return Err(Refusal::TooMuch { what: "hunks and files", most: MOST_STEPS });
    }
    let paths = sections.iter().flat_map(|section| match *section {
        Section::Add { path, .. } | Section::Delete { path } => [Some(path), None],
        Section::Update { path, move_to, .. } => [Some(path), move_to],
    });

    let mut draft = Draft::begin(workspace, paths.flatten())?;
    let (mut patched, encoding) = (Patched::default(), request.encoding.as_deref());
    for section in sections {
        match section {
            Section::Add { path, content } => patched.added.push(draft.write(path, content, encoding)?.path),
            Section::Delete { path } => patched.deleted.push(draft.remove(path)?),
            Section::Update { path, move_to, hunks } => {
                let document = (!hunks.is_empty()).then(|| draft.open(path, encoding)).transpose()?;
                let updated = document.map(|document| update(&mut draft, document, &hunks)).transpose()?;
                let moved = move_to.map(|to| draft.rename(path, to)).transpose()?;
                patched.modified.extend(moved.map(|(_, to)| to).or(updated));
            }
        }
    }
    draft.commit()?;
    Ok(patched)
}

/// Gives the file's path.
fn update(draft: &mut Draft, document: Document, hunks: &[Hunk]) -> Result<String, Refusal> {
    let (text, path) = (draft.text(&document), document.path.clone());
    let edits =
        hunks::place(text, hunks).map_err(|misplaced| Refusal::about(&path, PathProblem::Hunk(misplaced.into())))?;
    let content = draft.spliced(&document, splice::by_lines(text, &edits))?;
    draft.set(document, content).map(|()| path)
}
