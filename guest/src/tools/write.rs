//! `write`: a whole file.

use super::PATH;
use crate::Session;
use crate::protocol::{Args, Parameter, Role, Tool, Type, fit};
use crate::refusal::{PathProblem, Refusal};
use crate::text::plural;
use crate::workspace::Draft;

pub const CONTENT: Parameter = Parameter::required("content", Type::Text);

pub const WRITE: Tool = Tool {
    name: "write",
    key: "write",
    role: Role::Change,
    about: "Create or overwrite a whole file with exactly this content, making its folders. \
            Refused if the file changed since you read it. For part of a file, use <edit>.",
    parameters: &[PATH, CONTENT],
    run: |session, args, _| Ok(write(session, args)?.text.into()),
};

pub struct Written {
    /// The whole reply.
    pub text: String,
    pub path: String,
    pub bytes: u64,
    pub created: bool,
    /// Lines about what the old file had and the new one lacks, each after a line break.
    pub notes: String,
}

pub fn write(session: &mut Session, args: Args) -> Result<Written, Refusal> {
    let (path, content) = (args.text("path"), args.text("content"));
    if args.has("create_dirs") && !args.flag("create_dirs") {
        let place = session.workspace.resolve(path)?.place;
        if place.parent().status() == Ok(None) {
            return Err(place.refuse(PathProblem::NoParent));
        }
    }
    write_file(session, path, content)
}

pub fn write_file(session: &mut Session, path: &str, content: &str) -> Result<Written, Refusal> {
    let mut draft = Draft::begin(&mut session.workspace, [path])?;
    let old = draft.write(path, content)?;
    draft.commit()?;

    let losses = [
        (old.lost_crlf, "\n[the old file had CRLF line endings; the new one has none]"),
        (old.lost_bom, "\n[the old file had a BOM; the new one has none]"),
        (old.was_utf16, "\n[the old file was UTF-16 with a BOM; the new one is UTF-8]"),
    ];
    let notes: String = losses.into_iter().filter_map(|(lost, note)| lost.then_some(note)).collect();
    let verb = if old.existed { "overwrote" } else { "created" };
    let text = fit(format!("[{verb} {}: {}]{notes}", old.path, plural(content.len(), "byte")), session.budget);
    Ok(Written { text, path: old.path, bytes: content.len() as u64, created: !old.existed, notes })
}
