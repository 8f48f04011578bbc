//! Replaces, inserts or deletes one cell of a Jupyter notebook.

use crate::refusal::{PathProblem, Refusal};
use crate::request::{Type, choice, request};
use crate::text::clip;
use crate::text::notebook::Notebook;
use crate::workspace::{Draft, Workspace};

const MOST_IDS_LISTED: usize = 50;
pub const CELL_TYPES: Type = Type::Choice(&["code", "markdown"]);

request! {
    pub struct NotebookEdit {
        path: String,
        /// The cell's whole source; empty to delete
        content: String,
        /// A cell's id, or cell-N counting from 0
        cell_id: Option<String>,
        cell_type: Option<String>,
        edit_mode: Option<Mode>,
    }
}

choice! {
    pub enum Mode {
        Replace = "replace",
        Insert = "insert",
        Delete = "delete",
    }
}

/// The cell that was changed.
pub struct Cell {
    pub id: String,
    pub cell_type: String,
    pub language: Option<String>,
    pub old_source: String,
}

pub fn run(workspace: &mut Workspace, request: &NotebookEdit) -> Result<Cell, Refusal> {
    let (mode, source) = (request.edit_mode.unwrap_or_default(), &request.content);
    let mut draft = Draft::begin(workspace, [&*request.path])?;
    let document = draft.open(&request.path, None)?;
    let text = draft.text(&document);
    let notebook =
        Notebook::parse(text).map_err(|why| Refusal::about(&document.path, PathProblem::NotNotebook(why)))?;
    let cell = request.cell_id.as_ref().map(|id| one_cell(&notebook, id, &document.path)).transpose()?;

    let (splice, id, cell_type, old_source) = if mode == Mode::Insert {
        let cell_type =
            request.cell_type.clone().ok_or(Refusal::Rule("a new cell needs <cell_type>: code or markdown"))?;
        let index = cell.map_or(0, |cell| cell + 1);
        let mut ids =
            (xxhash_rust::xxh3::xxh3_64(text) as u32..=u32::MAX).chain(0..).map(|number| format!("{number:08x}"));
        let id = ids.find(|id| notebook.find(id).is_empty()).filter(|_| notebook.has_ids());
        let splice = notebook.insert(index, id.as_deref(), &cell_type, source);
        (splice, id.unwrap_or_else(|| format!("cell-{index}")), cell_type, String::new())
    } else {
        let cell = cell.ok_or(Refusal::Rule(
            "<cell_id> is required to replace or delete a cell; give its id, or cell-N counting from 0",
        ))?;
        let own_type = || notebook.string(cell, "cell_type").unwrap_or_else(|| "code".into());
        let cell_type = request.cell_type.clone().filter(|_| mode == Mode::Replace).unwrap_or_else(own_type);
        let splice =
            if mode == Mode::Delete { notebook.delete(cell) } else { notebook.replace(cell, &cell_type, source) };
        (splice, notebook.ids().nth(cell).unwrap_or_default(), cell_type, notebook.source(cell))
    };
    let cell = Cell { id, cell_type, language: notebook.language(), old_source };
    let content = draft.spliced(&document, [splice])?;
    draft.set(document, content)?;
    draft.commit()?;
    Ok(cell)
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
