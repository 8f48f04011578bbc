//! `drawknife call`: one call, then exit.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde::de::IgnoredAny;

use crate::cli::Grants;
use crate::{Result, echo, output, signals};

pub fn run(grants: &Grants, tool: &str, arguments: Option<String>, json: bool) -> Result<ExitCode> {
    // No later call could ask about a job.
    let tools = grants.open(false)?;
    if !tools.names().any(|name| name == tool) {
        let offered = tools.names().collect::<Vec<_>>().join(", ");
        return Err(format!("no tool named {tool} is on offer; with these options the tools are {offered}").into());
    }
    let arguments = arguments.map_or_else(read_stdin, Ok)?;
    check_syntax(tool, &arguments)?;
    if grants.echo || io::stderr().is_terminal() {
        echo::show(&tools, tool, &arguments);
    }

    let mut call = None;
    let outcome = signals::supervise(async { call.insert(tools.start(tool, arguments)).await })?;
    tools.close();
    let (reply, code) = match (outcome, call) {
        (Ok(reply), _) => {
            let code = ExitCode::from(u8::from(reply.is_error));
            (reply, code)
        }
        // The reply still says whether a change was made, or what a command printed before it was ended.
        (Err(code), Some(call)) => (call.wait(), code),
        (Err(code), None) => return Ok(code),
    };
    output::print(&if json { serde_json::to_string(&reply)? } else { reply.text })?;
    Ok(code)
}

fn read_stdin() -> Result<String> {
    if io::stdin().is_terminal() {
        let _ = writeln!(io::stderr(), "Type the arguments as JSON, then Ctrl-D on a new line.");
    }
    let mut text = io::read_to_string(io::stdin()).map_err(|error| format!("cannot read the arguments: {error}"))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// What the arguments mean is for the tool to judge.
fn check_syntax(tool: &str, arguments: &str) -> Result<()> {
    let is_bare_patch = tool == "apply_patch" && !arguments.trim_start().starts_with('{');
    match serde_json::from_str::<IgnoredAny>(arguments) {
        Err(error) if !is_bare_patch && !arguments.trim().is_empty() => {
            Err(format!("the arguments are not JSON: {error}").into())
        }
        _ => Ok(()),
    }
}
