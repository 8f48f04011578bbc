//! `apply_patch`: add, update, move and delete files, all or none.

use super::edit::check_no_nul;
use super::multi_edit::line_per_file;
use crate::Session;
use crate::protocol::{Args, Names, Parameter, Reply, Role, Tool, Type};
use crate::refusal::{PathProblem, Refusal};
use crate::text::patch::{self, Hunk, Section};
use crate::text::{hunks, splice};
use crate::workspace::Draft;

const MOST_STEPS: usize = 10_000;

pub const APPLY_PATCH: Tool = Tool {
    name: "apply_patch",
    key: "apply_patch",
    role: Role::Change,
    about: "Add, update, move and delete files with one patch, which lands whole or not at all:\n\
            *** Begin Patch\n\
            *** Add File: path\n+every line\n\
            *** Update File: path\n*** Move to: new path (optional)\n\
            @@ a whole line above the change (optional)\n context\n-removed\n+added\n\
            *** End of File (optional)\n\
            *** Delete File: path\n\
            *** End Patch\n\
            Lines must match exactly, and hunks go in file order. \
            Give each enough context to be unique, or an @@ line: then the first match after it is used. \
            A hunk of only + lines goes after its @@ line, or at the end. Line endings and a BOM are kept.",
    parameters: &[Parameter::required("patch", Type::Text)],
    run,
};

fn run(session: &mut Session, args: Args, _: &Names) -> Result<Reply, Refusal> {
    check_no_nul(args.text("patch"))?;
    let sections = patch::parse(args.text("patch")).map_err(Refusal::Patch)?;
    let steps =
        sections.iter().map(|section| if let Section::Update { hunks, .. } = section { hunks.len().max(1) } else { 1 });
    if steps.sum::<usize>() > MOST_STEPS {
        return Err(Refusal::TooMuch { what: "hunks and files", most: MOST_STEPS });
    }
    let paths = sections.iter().flat_map(|section| match *section {
        Section::Add { path, .. } | Section::Delete { path } => [Some(path), None],
        Section::Update { path, move_to, .. } => [Some(path), move_to],
    });

    let mut draft = Draft::begin(&mut session.workspace, paths.flatten())?;
    let [mut added, mut modified, mut deleted] = [const { Vec::new() }; 3];
    for section in &sections {
        match section {
            Section::Add { path, content } => added.push(format!("A {}", draft.write(path, content)?.path)),
            Section::Delete { path } => deleted.push(format!("D {}", draft.remove(path)?)),
            Section::Update { path, move_to, hunks } => {
                let updated = if hunks.is_empty() { String::new() } else { update(&mut draft, path, hunks)? };
                modified.push(format!("M {}", move_to.map_or(Ok(updated), |to| draft.rename(path, to))?));
            }
        }
    }
    draft.commit()?;
    Ok(line_per_file([vec!["Success. These files changed:".into()], added, modified, deleted].concat(), session.budget)
        .into())
}

/// Gives the file's path.
fn update(draft: &mut Draft, path: &str, hunks: &[Hunk]) -> Result<String, Refusal> {
    let document = draft.edit(path)?;
    let bytes = draft.bytes(&document);
    let edits = hunks::place(bytes, hunks)
        .map_err(|misplaced| Refusal::about(&document.path, PathProblem::Hunk(misplaced.into())))?;
    let content = draft.spliced(&document, splice::by_lines(bytes, &edits))?;
    draft.set(&document, content)?;
    Ok(document.path)
}
