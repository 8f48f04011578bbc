//! `find`: paths by glob.

use crate::refusal::Refusal;
use crate::request::request;
use crate::search::{Glob, Listing, Piece, Query, Row, Rows, Search};
use crate::view::View;
use crate::workspace::{Entry, Kind, Next, Place, Workspace};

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
    let ignore_case = request.smart_case && !request.pattern.contains(char::is_uppercase);
    let listing = Listing::new(0, request.limit, view.budget);
    Search::begin(workspace, request.path.as_deref(), request.include_ignored, listing, |start| {
        Ok(Paths { glob: Glob::new(&request.pattern, start, ignore_case)?, files_only: request.files_only })
    })
}

struct Paths {
    glob: Glob,
    files_only: bool,
}

impl Query for Paths {
    fn visit(&self, entry: &Entry, start: &Place, rows: &mut Rows) -> Next {
        let is_folder = entry.kind == Kind::Folder;
        if !(is_folder && self.files_only) && self.glob.admits(entry) {
            rows.push(Row::from(start.at(entry.path).shown() + if is_folder { "/" } else { "" }));
        }
        Next::Continue
    }
}
