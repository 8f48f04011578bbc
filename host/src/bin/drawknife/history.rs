//! `drawknife undo` and `drawknife history`, for people.

use std::process::ExitCode;

use drawknife::{Reply, Tools};
use serde_json::json;

use crate::cli::Grants;
use crate::{Result, output};

pub fn undo(grants: &Grants, id: Option<u32>) -> Result<ExitCode> {
    finish(open(grants)?.call("undo", json!({ "id": id }).to_string()))
}

pub fn show(grants: &Grants, id: Option<u32>) -> Result<ExitCode> {
    finish(open(grants)?.history(id))
}

fn open(grants: &Grants) -> Result<Tools> {
    let tools = grants.open(false)?;
    if !tools.names().any(|name| name == "undo") {
        return Err("with these options there is no history; leave out --history off, --read-only and --tools".into());
    }
    Ok(tools)
}

fn finish(reply: Reply) -> Result<ExitCode> {
    output::print(&reply.text)?;
    Ok(ExitCode::from(u8::from(reply.is_error)))
}
