//! Stands in for a server that cannot serve. One that exits shows in a client only as a closed connection.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorData, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;

use super::greeting;

/// Gives the reason in its instructions, as the description of its one tool, and in reply to any call.
pub struct Unable(String);

impl Unable {
    pub fn because(reason: &str) -> Unable {
        Unable(format!(
            "drawknife's file and shell tools could not start: {reason}. \
            Tell the user, who must mend that and restart this server."
        ))
    }
}

impl ServerHandler for Unable {
    fn get_info(&self) -> ServerConfig {
        greeting::info(&self.0)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        greeting::list(json!([{
            "name": "unavailable",
            "description": self.0,
            "inputSchema": {"type": "object", "properties": {}},
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        }]))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResponse::Complete(CallToolResult::error(vec![ContentBlock::text(format!("[{}]", self.0))])))
    }
}
