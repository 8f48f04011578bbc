//! Claude Code's `NotebookEdit`.

use serde_json::json;

use crate::Session;
use crate::protocol::{Args, Names, Parameter, Reply, Role, Tool, Type};
use crate::refusal::{PathProblem, Refusal};
use crate::text::notebook::Notebook;
use crate::text::{clip, excerpt};
use crate::tools::PATH;
use crate::tools::write::CONTENT;
use crate::workspace::Draft;

const MOST_IDS_LISTED: usize = 50;

pub const NOTEBOOK_EDIT: Tool = Tool {
    name: "NotebookEdit",
    key: "notebook_edit",
    role: Role::Change,
    about: "Replace, insert or delete one cell of a Jupyter notebook, leaving the rest of the file as it is. \
            A replaced cell loses its outputs. A new cell needs <cell_type>, and goes after <cell_id>, or first \
            without one.",
    parameters: &[
        PATH.named("notebook_path"),
        CONTENT.named("new_source").about("The cell's whole source; empty to delete"),
        Parameter::optional("cell_id", Type::Filter).about("A cell's id, or cell-N counting from 0"),
        Parameter::optional("cell_type", Type::Choice(&["code", "markdown"])),
        Parameter::optional("edit_mode", Type::Choice(&["replace", "insert", "delete"])).default("\"replace\""),
    ],
    run,
};

fn run(session: &mut Session, args: Args, _: &Names) -> Result<Reply, Refusal> {
    let (mode, source) = (args.text("edit_mode"), args.text("content"));
    let mut draft = Draft::begin(&mut session.workspace, [args.text("path")])?;
    let document = draft.edit(args.text("path"))?;
    let bytes = draft.bytes(&document);
    let notebook =
        Notebook::parse(bytes).map_err(|why| Refusal::about(&document.path, PathProblem::NotNotebook(why)))?;
    let cell = args.optional_text("cell_id").map(|id| one_cell(&notebook, id, &document.path)).transpose()?;

    let (splice, id, cell_type, old_source) = if mode == "insert" {
        let cell_type =
            args.optional_text("cell_type").ok_or(Refusal::Rule("a new cell needs <cell_type>: code or markdown"))?;
        let index = cell.map_or(0, |cell| cell + 1);
        let mut ids =
            (xxhash_rust::xxh3::xxh3_64(bytes) as u32..=u32::MAX).chain(0..).map(|number| format!("{number:08x}"));
        let id = ids.find(|id| notebook.find(id).is_empty()).filter(|_| notebook.has_ids());
        let splice = notebook.insert(index, id.as_deref(), cell_type, source);
        (splice, id.unwrap_or_else(|| format!("cell-{index}")), cell_type.to_owned(), String::new())
    } else {
        let cell = cell.ok_or(Refusal::Rule(
            "<cell_id> is required to replace or delete a cell; give its id, or cell-N counting from 0",
        ))?;
        let own_type = || notebook.string(cell, "cell_type").unwrap_or_else(|| "code".into());
        let cell_type =
            args.optional_text("cell_type").filter(|_| mode == "replace").map_or_else(own_type, String::from);
        let splice = if mode == "delete" { notebook.delete(cell) } else { notebook.replace(cell, &cell_type, source) };
        (splice, notebook.ids().nth(cell).unwrap_or_default(), cell_type, notebook.source(cell))
    };
    // Even with every character escaped, the result stays whole JSON within the budget.
    let short = |text: &str| excerpt(text.as_bytes(), 0, (session.budget / 25).min(2000));
    let result = json!({
        "cell_id": id,
        "cell_type": cell_type,
        "language": notebook.language(),
        "edit_mode": mode,
        "old_source": short(&old_source),
        "new_source": short(if mode == "delete" { "" } else { source }),
    });
    let content = draft.spliced(&document, [splice])?;
    draft.set(&document, content)?;
    draft.commit()?;
    Ok(result.to_string().into())
}

fn one_cell(notebook: &Notebook, id: &str, path: &str) -> Result<usize, Refusal> {
    match notebook.find(id)[..] {
        [cell] => Ok(cell),
        ref cells => {
            let ids = notebook.ids().take(MOST_IDS_LISTED).map(|id| clip(&id, 80)).collect();
            Err(Refusal::about(path, PathProblem::NoOneCell { id: clip(id, 80), matches: cells.len(), ids }))
        }
    }
}
