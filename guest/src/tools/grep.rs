//! `grep`: lines by pattern, on ripgrep's crates.

use std::io;

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use ignore::types::{Types, TypesBuilder};

use crate::refusal::Refusal;
use crate::request::{choice, request};
use crate::search::{Glob, Hits, Listing, Mode, Piece, Query, Rows, Scanner, Search, Style};
use crate::text::lines::Numbering;
use crate::text::{self, clip, excerpt};
use crate::view::View;
use crate::workspace::{Decoding, Entry, Form, Kind, Next, Place, Source, Workspace};

/// How many results `offset` may pass over.
const MOST_SKIPPED: u64 = 100_000;
const MOST_CONTEXT: i64 = 1000;
const MOST_PATTERN_BYTES: usize = 100_000;
const MOST_REGEX_BYTES: usize = 32 << 20;

request! {
    pub struct Grep {
        pattern: String,
        path: Option<String>,
        /// As in *.{js,ts}; a leading ! excludes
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
    let (listing, decoding) =
        (Listing::new(skip, request.limit, view.budget), workspace.decoding(request.encoding.as_deref())?);
    Search::begin(workspace, request.path.as_deref(), request.include_ignored, listing, |start| {
        let glob = request.glob.as_ref().map(|glob| Glob::new(glob, start, false)).transpose()?;
        let scanner = Scanner { matcher: matcher(request)?, multiline: request.multiline };
        Ok(Lines { scanner, glob, types: types(request.file_type.as_deref())?, style: style(request, view), decoding })
    })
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

struct Lines {
    scanner: Scanner,
    glob: Option<Glob>,
    types: Types,
    style: Style,
    decoding: Decoding,
}

impl Query for Lines {
    fn visit(&self, entry: &Entry, start: &Place, rows: &mut Rows) -> Next {
        if entry.kind == Kind::Folder && self.glob.as_ref().is_some_and(|glob| glob.excludes(entry)) {
            return Next::Prune;
        }
        let is_admitted = || self.glob.as_ref().is_none_or(|glob| glob.admits(entry));
        if entry.kind != Kind::File || !is_admitted() || self.types.matched(entry.name, false).is_ignore() {
            return Next::Continue;
        }
        let Ok(reader) = entry.open() else { return Next::Unreadable };
        let mut source = self.decoding.source(reader, &[entry.name]);
        self.search(&mut source, &|| start.at(entry.path).shown(), rows).unwrap_or(Next::Unreadable)
    }
}

impl Lines {
    fn search(&self, source: &mut Source, path: &dyn Fn() -> String, rows: &mut Rows) -> io::Result<Next> {
        let mut hits = Hits::new(&self.scanner.matcher, self.style, rows.room());
        match source.form()? {
            Form::Binary => return Ok(Next::Binary),
            Form::Plain if source.reader.has_ended() => {
                let bytes = source.reader.peek(0)?;
                self.scanner.block(&bytes[text::start(bytes)..], true, &mut hits);
            }
            _ => self.scanner.stream(&mut source.text(0)?, &mut hits)?,
        }
        hits.into_rows(path, source, rows)?;
        Ok(Next::Read(source.reader.offset()))
    }
}

fn matcher(request: &Grep) -> Result<RegexMatcher, Refusal> {
    let (pattern, multiline) = (&request.pattern, request.multiline);
    if pattern.len() > MOST_PATTERN_BYTES {
        return Err(Refusal::TooMuch { what: "bytes of pattern", most: MOST_PATTERN_BYTES });
    }
    let bad = |why: String| Refusal::BadPattern { is_glob: false, why: excerpt(why.as_bytes(), usize::MAX, 600) };
    if !request.literal {
        // The builder wraps the pattern in a group, which would show in its errors and hide a stray `)(`.
        regex_syntax::ast::parse::Parser::new().parse(pattern).map_err(|error| bad(error.to_string()))?;
    }
    let mut builder = RegexMatcherBuilder::new();
    builder.fixed_strings(request.literal).case_insensitive(request.ignore_case);
    builder.multi_line(true).crlf(true).dot_matches_new_line(multiline).size_limit(MOST_REGEX_BYTES);
    if multiline {
        builder.line_terminator(None);
    }
    builder.build(pattern).map_err(|error| match error.kind() {
        grep_regex::ErrorKind::NotAllowed(_) => Refusal::Rule(
            "the pattern holds \\n or \\r, but lines are matched one at a time and without their \
                           endings; use $ for the end of one. Or set <multiline>=true.",
        ),
        _ => bad(error.to_string()),
    })
}

fn types(name: Option<&str>) -> Result<Types, Refusal> {
    let Some(name) = name else { return Ok(Types::empty()) };
    let unknown = |_| Refusal::UnknownFileType(clip(name, 80));
    TypesBuilder::new().add_defaults().select(name).build().map_err(unknown)
}
