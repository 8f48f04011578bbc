//! Answers `tools/list` and `tools/call`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use drawknife::{Format, Reply, Tools, Work};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::watch;

use super::greeting;
use super::load::{self, Load};
use super::message::Arguments;
use super::transport::Turn;
use crate::echo;

/// How long commands may go on after the input has ended.
const GRACE: Duration = Duration::from_secs(1);
/// How often a call that has not ended says so. Some clients give up on one that is silent for a minute.
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
/// What a call adds to the load, beside its arguments. Few file calls are taken at once, since any
/// may bring an image; many commands and searches are, since they may be slow and must hold up nothing else.
const FILE_CALL_LOAD: usize = load::FULL / 64;
const SLOW_CALL_LOAD: usize = load::FULL / 1024;

pub struct Server {
    tools: Arc<Tools>,
    definitions: Value,
    echo: bool,
    load: Load,
    input_ended: watch::Receiver<bool>,
}

impl Server {
    pub fn new(tools: Arc<Tools>, echo: bool, load: Load, input_ended: watch::Receiver<bool>) -> Server {
        Server { definitions: tools.definitions(Format::Mcp), tools, echo, load, input_ended }
    }

    async fn grace_has_passed(&self) {
        // An error means that the transport has gone, which is an end too.
        let _ = self.input_ended.clone().wait_for(|ended| *ended).await;
        tokio::time::sleep(GRACE).await;
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        greeting::info(&greeting::instructions(&self.tools))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        greeting::list(self.definitions.clone())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(Arguments(arguments)) = context.extensions.remove() else {
            return Err(ErrorData::internal_error("the call lost its arguments", None));
        };
        if self.echo {
            echo::show(&self.tools, &request.name, &arguments);
        }
        let work = self.tools.work(&request.name);
        let _share = self.load.add(arguments.len() + if work == Work::File { FILE_CALL_LOAD } else { SLOW_CALL_LOAD });
        let mut call = self.tools.start(&request.name, arguments);
        context.extensions.remove::<Turn>();

        tokio::select! {
            reply = &mut call => return Ok(result(reply)),
            () = context.ct.cancelled() => {}
            () = self.grace_has_passed(), if work == Work::Shell => {}
            never = report_progress(&context) => match never {},
        }
        call.cancel();
        Ok(result(call.await))
    }
}

/// Counts the seconds for a client that asked for progress, until this is dropped.
async fn report_progress(context: &RequestContext<RoleServer>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let mut elapsed = Duration::ZERO;
    loop {
        tokio::time::sleep(PROGRESS_EVERY).await;
        elapsed += PROGRESS_EVERY;
        let progress = ProgressNotificationParam::new(token.clone(), elapsed.as_secs_f64());
        // If the client has gone, the session is about to end.
        let _ =
            context.peer.notify_progress(progress.with_message(format!("running for {} s", elapsed.as_secs()))).await;
    }
}

/// Text and images only: given `structuredContent`, some clients drop the text beside it.
fn result(Reply { text, is_error, image }: Reply) -> CallToolResponse {
    let mut content = vec![ContentBlock::text(text)];
    content.extend(image.map(|image| ContentBlock::image(image.data, image.mime_type)));
    CallToolResponse::Complete(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) })
}
