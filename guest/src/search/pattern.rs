//! A regular expression on ripgrep's engine, that finds the lines that match.
//!
//! Most lines are passed over by a clue that is quicker than the expression: its needles, or else a rougher one.

use std::ops::Range;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, meta};
use regex_syntax::hir::{self, Class, Hir, HirKind, Look};

use super::parsed::{Parsed, Span, bad};
use crate::refusal::Refusal;
use crate::text::lines;
use crate::text::sieve::Finder;

const MOST_REGEX_BYTES: usize = 32 << 20;

pub struct Pattern {
    regex: meta::Regex,
    /// The longest match.
    reach: Option<usize>,
    /// Every clue is a match.
    is_sure: bool,
    clue: Clue,
}

enum Clue {
    /// Matches span lines.
    None,
    Needles(Finder),
    /// The expression without its word boundaries, for which the fast engine gives up on text that is not ASCII.
    /// On 140 MB of JavaScript that takes a seventh of the time.
    Rough(meta::Regex),
    /// The expression means the same in a text as in one of its lines.
    Itself,
}

impl Pattern {
    pub fn compile(parsed: &Parsed) -> Result<Pattern, Refusal> {
        let reach = parsed.hir.properties().maximum_len();
        if parsed.span != Span::Line {
            return Ok(Pattern { regex: compile(&parsed.hir, true)?, reach, is_sure: true, clue: Clue::None });
        }
        let finder = Finder::new(&parsed.needles);
        // The engine's own search for several literals is slow to build, and ours has been there before it.
        let looks_for_literals = !matches!(finder, Some(Finder::Several(_)));
        let regex = compile(&within_line(&parsed.hir, &|_| true), looks_for_literals)?;
        let is_line_end = |look| matches!(look, Look::StartCRLF | Look::EndCRLF);
        let clue = match finder {
            Some(finder) => Clue::Needles(finder),
            None if parsed.hir.properties().look_set().iter().all(is_line_end) => Clue::Itself,
            None => Clue::Rough(compile(&within_line(&parsed.hir, &is_line_end), true)?),
        };
        let is_sure = match (&clue, parsed.hir.kind()) {
            (Clue::Needles(_), HirKind::Literal(text)) => text.0.len() == parsed.needles.shortest(),
            (clue, _) => matches!(clue, Clue::Itself),
        };
        Ok(Pattern { regex, reach, is_sure, clue })
    }

    /// The first matching line from `at` on, with its ending. If matches span lines, those of the first match and of
    /// any others that share a line with it.
    pub fn lines_at(&self, text: &[u8], mut at: usize) -> Option<Range<usize>> {
        let end_of_first = |regex: &meta::Regex, at| regex.search_half(&Input::new(text).range(at..).earliest(true));
        while at < text.len() {
            let clue = match &self.clue {
                Clue::None => return self.spanned_lines(text, at),
                Clue::Needles(finder) => at + finder.find(&text[at..])?,
                Clue::Rough(rough) => end_of_first(rough, at)?.offset(),
                Clue::Itself => end_of_first(&self.regex, at)?.offset(),
            };
            let line = whole_lines(text, clue..clue)?;
            let bare = lines::without_ending(&text[line.clone()]);
            let from = self.earliest_start(clue - line.start).min(bare.len());
            if self.is_sure || self.regex.is_match(Input::new(bare).range(from..)) {
                return Some(line);
            }
            at = line.end;
        }
        None
    }

    /// The matches in some lines that [`Pattern::lines_at`] gave.
    pub fn matches<'a>(&'a self, text: &'a [u8], found: Range<usize>) -> impl Iterator<Item = Range<usize>> + 'a {
        let (shift, input) = match &self.clue {
            Clue::None => (0, Input::new(text).range(found)),
            clue => {
                let bare = lines::without_ending(&text[found.clone()]);
                let needle = if let Clue::Needles(finder) = clue { finder.find(bare) } else { None };
                (found.start, Input::new(bare).range(self.earliest_start(needle.unwrap_or(0))..))
            }
        };
        self.regex.find_iter(input).map(move |found| shift + found.start()..shift + found.end())
    }

    /// Where a match can begin, in a line whose first clue is at `clue`.
    fn earliest_start(&self, clue: usize) -> usize {
        self.reach.map_or(0, |reach| clue.saturating_sub(reach))
    }

    fn spanned_lines(&self, text: &[u8], at: usize) -> Option<Range<usize>> {
        let find = |at: usize| self.regex.find(Input::new(text).range(at..));
        let mut found = find(at)?;
        let mut all = whole_lines(text, found.range())?;
        while let from = found.end().max(found.start() + 1)
            && let Some(next) = (from < all.end).then(|| find(from)).flatten().filter(|next| next.start() < all.end)
        {
            found = next;
            if found.end() > all.end {
                all.end = lines::skip(text, found.end() - 1, 1);
            }
        }
        Some(all)
    }
}

fn compile(hir: &Hir, looks_for_literals: bool) -> Result<meta::Regex, Refusal> {
    let config = meta::Config::new().utf8_empty(false).which_captures(WhichCaptures::Implicit);
    let config = config.auto_prefilter(looks_for_literals).nfa_size_limit(Some(MOST_REGEX_BYTES));
    meta::Builder::new().configure(config.hybrid_cache_capacity(MOST_REGEX_BYTES / 4)).build_from_hir(hir).map_err(
        |error| {
            bad(error
                .size_limit()
                .map_or(error.to_string(), |limit| format!("it exceeds the size limit of {limit} bytes")))
        },
    )
}

/// The pattern with no line ending in any class, and only the assertions that `keeps` takes.
fn within_line(pattern: &Hir, keeps: &dyn Fn(Look) -> bool) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(|part| within_line(part, keeps)).collect();
    match pattern.kind() {
        HirKind::Look(look) if !keeps(*look) => Hir::empty(),
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            class.difference(&hir::ClassUnicode::new(['\n', '\r'].map(|c| hir::ClassUnicodeRange::new(c, c))));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(class)) => {
            let mut class = class.clone();
            class.difference(&hir::ClassBytes::new([b'\n', b'\r'].map(|b| hir::ClassBytesRange::new(b, b))));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Literal(text) if text.0.contains(&b'\n') => Hir::fail(),
        HirKind::Capture(group) => within_line(&group.sub, keeps),
        HirKind::Repetition(repeated) => Hir::repetition(repeated.with(within_line(&repeated.sub, keeps))),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(branches) => Hir::alternation(each(branches)),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) => pattern.clone(),
    }
}

/// The lines that a match touches. There is none after a final line break.
fn whole_lines(text: &[u8], found: Range<usize>) -> Option<Range<usize>> {
    let start = lines::start_at(text, found.start);
    (start < text.len()).then(|| start..lines::skip(text, found.start.max(found.end.saturating_sub(1)), 1))
}
