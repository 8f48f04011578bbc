//! `drawknife mcp`: the tools over MCP stdio.
//!
//! ```text
//! stdin -> lines -> message -> transport -> rmcp -> server -> Tools
//! stdout <-------------------- transport <- rmcp <- server
//! ```
//!
//! rmcp keeps the protocol's rules: the handshake, the revisions and cancellation. The transport is
//! ours, so that calls keep their order, bad lines are answered, and arguments pass through as text.
//! All of it runs on one thread.

mod greeting;
mod lines;
mod load;
mod message;
mod scan;
mod server;
mod stdio;
mod transport;
mod unable;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use rmcp::{ServerHandler, ServiceExt};
use tokio::sync::watch;

use crate::cli::Grants;
use crate::{Result, output, signals};
use load::Load;
use server::Server;
use unable::Unable;

pub fn serve(grants: &Grants) -> Result<ExitCode> {
    let tools = match grants.open(true) {
        Ok(tools) => Arc::new(tools),
        Err(error) => {
            output::complain(&error);
            return Ok(explain(&error.to_string()));
        }
    };
    let outcome = converse(|load, input_ended| Server::new(tools.clone(), grants.echo, load, input_ended));
    tools.close();
    outcome
}

/// Tells the client why it cannot be served, unless the client is a person, who has seen stderr.
pub fn explain(reason: &str) -> ExitCode {
    if !io::stdin().is_terminal() {
        // The reason is the failure to report, however the client leaves.
        let _ = converse(|_, _| Unable::because(reason));
    }
    output::MISUSE.into()
}

fn converse<S: ServerHandler>(server: impl FnOnce(Load, watch::Receiver<bool>) -> S) -> Result<ExitCode> {
    let (load, (end_input, input_ended)) = (Load::default(), watch::channel(false));
    let server = server(load.clone(), input_ended);
    let session = async {
        let (transport, writer) = transport::open(load, end_input);
        tokio::spawn(async {
            // Serving fails only when the client has left before its first request.
            if let Ok(service) = server.serve(transport).await {
                let _ = service.waiting().await;
            }
        });
        // The writer ends after the last reply, or when the client can no longer be reached.
        output::checked(tokio::spawn(writer).await?)
    };
    match signals::supervise(session)? {
        Ok(outcome) => outcome.map(|()| ExitCode::SUCCESS),
        Err(code) => Ok(code),
    }
}
