//! `grep`: lines by pattern.

use crate::refusal::Refusal;
use crate::request::{choice, request};
use crate::search::{Lines, Listing, Mode, Parsed, Piece, Scope, Search, Style, split_glob};
use crate::text::lines::Numbering;
use crate::view::View;
use crate::workspace::Workspace;

/// How many results `offset` may pass over.
const MOST_SKIPPED: u64 = 100_000;
const MOST_CONTEXT: i64 = 1000;

request! {
    pub struct Grep {
        pattern: String,
        path: Option<String>,
        /// As in *.{js,ts},!dist
        glob: Option<String>,
        literal: bool,
        ignore_case: bool,
        /// Lines around each match
        context: Option<i64>,
        before: Option<i64>,
        after: Option<i64>,
        mode: Option<Output>,
        limit: u64 = 100,
        include_ignored: bool,
        encoding: Option<String> as everywhere,
        /// Only files of a ripgrep type, such as js or rust
        file_type: Option<String>,
        /// Let a match span lines, and . match a line break
        multiline: bool,
        /// Show only the matching part of a line
        only_matching: bool,
        /// Show line numbers
        numbers: bool = true,
        /// Put a space before the text
        spaced: bool,
        /// A space parts globs, as a comma does
        spaced_globs: bool,
        /// Results to pass over
        offset: Option<u64>,
    }
}

choice! {
    pub enum Output {
        Content = "content",
        Files = "files" | "files_with_matches",
        Count = "count",
    }
}

pub fn begin(workspace: &Workspace, request: &Grep, view: View) -> Result<(Search, Piece), Refusal> {
    let skip = request.offset.unwrap_or(0);
    if skip > MOST_SKIPPED {
        return Err(Refusal::Rule("<offset> must be at most 100000; narrow the search instead"));
    }
    let parsed = Parsed::new(&request.pattern, request.literal, request.ignore_case, request.multiline)?;
    let lines = Lines::new(parsed, style(request, view), workspace.decoding(request.encoding.as_deref())?);
    let glob = request.glob.as_deref().map(|glob| if request.spaced_globs { with_commas(glob) } else { glob.into() });
    let scope = Scope {
        path: request.path.as_deref(),
        glob: glob.as_deref(),
        file_type: request.file_type.as_deref(),
        glob_in_any_case: false,
        files_only: true,
        include_ignored: request.include_ignored,
    };
    Search::begin(workspace, &scope, Some(lines), Listing::new(skip, request.limit, view.budget))
}

fn with_commas(globs: &str) -> String {
    let mut all = split_glob(globs, ' ');
    // A name may hold a space.
    all.extend((all.len() > 1 && !globs.contains('!')).then_some(globs));
    all.join(",")
}

fn style(request: &Grep, view: View) -> Style {
    let mode = match request.mode.unwrap_or_default() {
        Output::Count => Mode::Count,
        Output::Files => Mode::Files,
        Output::Content if request.only_matching => Mode::Matches,
        Output::Content => Mode::Lines,
    };
    let context = |side: Option<i64>| {
        side.or(request.context).filter(|_| mode == Mode::Lines).unwrap_or(0).clamp(0, MOST_CONTEXT) as usize
    };
    Style {
        mode,
        before: context(request.before),
        after: context(request.after),
        numbers: request.numbers,
        spaced: request.spaced,
        anchored: view.numbering == Numbering::Anchored,
    }
}
