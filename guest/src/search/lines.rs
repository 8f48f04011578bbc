//! Searches one file for a pattern, with ripgrep's searcher.

use std::io::{self, BufRead, Read};

use grep_matcher::{LineMatchKind, LineTerminator, Match, Matcher, NoCaptures, NoError};
use grep_searcher::{Searcher, SearcherBuilder};
use serde::{Deserialize, Serialize};

use super::hits::{Hits, Mode, Style};
use super::listing::Rows;
use super::parsed::{Parsed, Span};
use super::pattern::Pattern;
use crate::refusal::Refusal;
use crate::text::sieve::Needles;
use crate::text::{self, matching};
use crate::workspace::{Decoding, Entry, Form, Skipped, Source, mark};

/// The longest line, or the longest file if matches span lines, that an ordinary step holds.
pub const MOST_HELD: usize = 4 << 20;
/// The same for a step that runs alone. Past it, a file counts as unreadable.
const MOST_HELD_ALONE: usize = 128 << 20;

pub struct Lines {
    parsed: Parsed,
    style: Style,
    decoding: Decoding,
    /// As the caller gave it, if it is a single file's. It may be that of a link named `.env`.
    pub(super) given_path: String,
    compiled: Option<(Pattern, Searcher)>,
}

/// The only parts of a file that can match, as long as it has this [`mark`].
#[derive(Serialize, Deserialize)]
pub struct Stretches {
    pub mark: u64,
    pub all: Vec<Stretch>,
}

/// Whole lines.
#[derive(Serialize, Deserialize)]
pub struct Stretch {
    pub start: u32,
    pub end: u32,
    pub lines_before: u32,
}

/// What the index may leave out of a search.
pub struct Sieve<'a> {
    pub needles: &'a Needles,
    /// A file is searched whole or not at all.
    pub whole_files: bool,
    /// Files that are not UTF-8 must be met, to be counted.
    pub counts_encodings: bool,
}

/// The pattern as ripgrep's searcher takes it. That passes only the rest of a text, so one whose matches span lines
/// is kept here, for the assertions that look back.
struct Adapter<'a>(&'a Pattern, Option<&'a [u8]>);

impl Lines {
    pub fn new(parsed: Parsed, style: Style, decoding: Decoding) -> Lines {
        Lines { parsed, style, decoding, given_path: String::new(), compiled: None }
    }

    /// Must come before [`Lines::search`].
    pub fn compile(&mut self) -> Result<(), Refusal> {
        self.compiled = Some((Pattern::compile(&self.parsed)?, searcher(self.style, self.parsed.span, MOST_HELD)));
        Ok(())
    }

    /// Absent if the bytes of a file say nothing of its matches.
    pub fn sieve(&self) -> Option<Sieve<'_>> {
        let whole_files = self.parsed.span != Span::Line || self.style.before + self.style.after > 0;
        self.decoding.named.is_none().then_some(Sieve {
            needles: &self.parsed.needles,
            whole_files,
            counts_encodings: !self.parsed.is_ascii,
        })
    }

    /// Gives the number of bytes read. After an error, it has added nothing to `rows` and `skipped`.
    pub fn search(
        &mut self,
        entry: &Entry,
        stretches: Option<Stretches>,
        is_alone: bool,
        rows: &mut Rows,
        skipped: &mut Skipped,
    ) -> io::Result<u64> {
        let (span, most) = (self.parsed.span, if is_alone { MOST_HELD_ALONE } else { MOST_HELD });
        let (pattern, kept) = self.compiled.as_mut().expect("it is compiled when a search begins");
        let searcher = if is_alone { &mut searcher(self.style, span, most) } else { kept };
        let mut hits = Hits::new(pattern, self.style, rows.room());
        let mut source = self.decoding.source(entry.open().map_err(io::Error::other)?, &[entry.name, &self.given_path]);
        let mut is_utf8 = true;
        match stretches.filter(|stretches| source.reader.status().is_ok_and(|status| mark(status) == stretches.mark)) {
            Some(stretches) => search_stretches(searcher, &source, &stretches.all, &mut hits)?,
            None => {
                let form = source.form()?;
                if form == Form::Binary {
                    skipped.binary += 1;
                    return Ok(0);
                }
                is_utf8 = self.parsed.is_ascii || form != Form::Plain || source.reader.is_utf8()?;
                search_whole(searcher, &mut source, form, span, most, &mut hits)?;
            }
        }
        hits.into_rows(&|| entry.place().shown(), &mut source, rows)?;
        skipped.not_utf8 += u64::from(!is_utf8);
        Ok(source.reader.offset())
    }
}

fn search_whole(
    searcher: &mut Searcher,
    source: &mut Source,
    form: Form,
    span: Span,
    most: usize,
    hits: &mut Hits,
) -> io::Result<()> {
    source.head()?;
    let (pattern, is_in_one_piece) = (hits.pattern, form == Form::Plain && source.reader.has_ended());
    let mut text = source.text(0)?;
    if span == Span::Line && is_in_one_piece {
        return searcher.search_slice(Adapter(pattern, None), text.fill_buf()?, hits);
    } else if span == Span::Line {
        return searcher.search_reader(Adapter(pattern, None), text, hits);
    }
    let mut whole = Vec::new();
    if text.take(most as u64 + 1).read_to_end(&mut whole)? > most {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    let whole = if span == Span::Text { matching::shown(&whole) } else { whole.as_slice().into() };
    searcher.search_slice(Adapter(pattern, Some(&whole)), &whole, hits)
}

fn search_stretches(
    searcher: &mut Searcher,
    source: &Source,
    stretches: &[Stretch],
    hits: &mut Hits,
) -> io::Result<()> {
    for &Stretch { start, end, lines_before } in stretches {
        if !hits.wants_more() {
            break;
        }
        let bytes = source.reader.range(start.into()..end.into())?;
        hits.lines_before = lines_before.into();
        let text = &bytes[if start == 0 { text::start(&bytes) } else { 0 }..];
        searcher.search_slice(Adapter(hits.pattern, None), text, &mut *hits)?;
    }
    Ok(())
}

fn searcher(style: Style, span: Span, most_held: usize) -> Searcher {
    let mut builder = SearcherBuilder::new();
    builder.line_number(matches!(style.mode, Mode::Lines | Mode::Matches)).multi_line(span != Span::Line);
    builder
        .before_context(style.before)
        .after_context(style.after)
        .bom_sniffing(false)
        .heap_limit(Some(most_held))
        .build()
}

impl Matcher for Adapter<'_> {
    type Captures = NoCaptures;
    type Error = NoError;

    fn find_at(&self, rest: &[u8], at: usize) -> Result<Option<Match>, NoError> {
        let text = self.1.unwrap_or(rest);
        let passed = text.len() - rest.len();
        Ok(self.0.lines_at(text, passed + at).map(|lines| Match::new(lines.start - passed, lines.end - passed)))
    }

    fn find_candidate_line(&self, text: &[u8]) -> Result<Option<LineMatchKind>, NoError> {
        Ok(self.0.lines_at(text, 0).map(|line| LineMatchKind::Confirmed(line.start)))
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.1.is_none().then(LineTerminator::default)
    }

    fn new_captures(&self) -> Result<NoCaptures, NoError> {
        Ok(NoCaptures::new())
    }
}
