//! `write`: a whole file.

use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::workspace::{Draft, Workspace, Written};

request! {
    pub struct Write {
        path: String,
        content: String,
        encoding: Option<String> as everywhere,
        create_dirs: bool = true,
    }
}

pub fn run(workspace: &mut Workspace, request: Write) -> Result<Written, Refusal> {
    if !request.create_dirs {
        let place = workspace.resolve(&request.path)?.place;
        if place.parent().status() == Ok(None) {
            return Err(place.refuse(PathProblem::NoParent));
        }
    }
    let mut draft = Draft::begin(workspace, [&*request.path])?;
    let written = draft.write(&request.path, request.content, request.encoding.as_deref())?;
    draft.commit()?;
    Ok(written)
}
