//! What a client learns before its first call.

use drawknife::{Tools, Work, printable};
use rmcp::model::{ErrorData, Implementation, ListToolsResult, ServerCapabilities, ServerConfig, Tool};
use serde_json::Value;

pub fn info(instructions: &str) -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("drawknife", env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
}

/// No client tells a server that its own shell has moved, so the model must know where paths start.
pub fn instructions(tools: &Tools) -> String {
    let commands = if tools.names().any(|name| tools.work(name) == Work::Shell) { " and to run commands" } else { "" };
    let workspaces: Vec<_> = tools.workspaces().map(|path| printable(&path.to_string_lossy())).collect();
    let mut text = format!(
        "Use these tools to work with the project's files{commands}. A refusal says what to do next. \
        Relative paths start at {}, even after another tool has changed directory or entered a worktree.",
        workspaces[0]
    );
    if workspaces.len() > 1 {
        text += &format!(" Absolute paths also reach {}.", workspaces[1..].join(", "));
    }
    text
}

pub fn list(definitions: Value) -> Result<ListToolsResult, ErrorData> {
    let mut tools: Vec<Tool> =
        serde_json::from_value(definitions).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    for tool in &mut tools {
        // Otherwise Claude Code shows the model only a tool's name until it searches for it.
        tool.meta.get_or_insert_default().0.insert("anthropic/alwaysLoad".into(), true.into());
    }
    Ok(ListToolsResult::with_all_items(tools))
}
