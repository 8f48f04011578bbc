//! `find`: paths by glob.

use crate::refusal::Refusal;
use crate::request::request;
use crate::search::{Listing, Piece, Scope, Search};
use crate::view::View;
use crate::workspace::Workspace;

request! {
    pub struct Find {
        pattern: String,
        path: Option<String>,
        limit: u64 = 1000,
        include_ignored: bool,
        /// Ignore case unless the pattern has a capital
        smart_case: bool,
        files_only: bool,
    }
}

pub fn begin(workspace: &Workspace, request: &Find, view: View) -> Result<(Search, Piece), Refusal> {
    let scope = Scope {
        path: request.path.as_deref(),
        glob: Some(&request.pattern),
        glob_in_any_case: request.smart_case && !request.pattern.contains(char::is_uppercase),
        file_type: None,
        files_only: request.files_only,
        include_ignored: request.include_ignored,
    };
    Search::begin(workspace, &scope, None, Listing::new(0, request.limit, view.budget))
}
