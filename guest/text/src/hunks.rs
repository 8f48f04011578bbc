//! Finds where a patch's hunks belong in a file.

use std::ops::Range;

use super::last_starts::LastStarts;
use super::lines;
use super::matching::{self, Several, occurrences};
use super::nearest::{self, Miss};
use super::patch::{Change, Hunk};
use super::splice::LineEdit;

/// A hunk that has no one place.
#[derive(Debug)]
pub struct Misplaced {
    /// Counting from 1.
    pub hunk: usize,
    /// The hunk's first line, or the anchor that is missing.
    pub quote: String,
    pub problem: Problem,
}

#[derive(Debug)]
pub enum Problem {
    NoAnchor(Miss),
    Absent(Miss),
    /// It matches only before an earlier hunk or its anchor, or not at the end that it claims.
    Elsewhere(Several),
    Ambiguous(Several),
}

/// The line edits that the hunks make, in order. Lines match whole and exactly, as `read` shows them.
pub fn place<'a>(bytes: &[u8], hunks: &[Hunk<'a>]) -> Result<Vec<LineEdit<'a>>, Misplaced> {
    let mut file = HunkText::new(bytes, hunks);
    let (mut edits, mut appended) = (Vec::new(), Vec::new());
    for (index, hunk) in hunks.iter().enumerate() {
        let misplaced = |quote: &str, problem| Misplaced {
            hunk: index + 1,
            quote: super::excerpt(quote.as_bytes(), 0, 200),
            problem,
        };
        for anchor in &hunk.anchors {
            let end = file.anchor(anchor);
            file.advance(
                end.ok_or_else(|| misplaced(anchor, file.why_not(&needle(&[anchor]), b"", Problem::NoAnchor)))?,
            );
        }

        let mut changes = &hunk.lines[..];
        let mut found = file.locate(hunk, changes);
        // A blank line before the next hunk or section reads as context.
        if let (Err(None), [shorter @ .., (Change::Keep, "")]) = (&found, changes) {
            changes = shorter;
            found = file.locate(hunk, changes);
        }
        let found = found.map_err(|several| {
            let old = old_lines(changes);
            let new: Vec<_> = changes.iter().filter(|line| line.0 != Change::Remove).map(|line| line.1).collect();
            let absent = || file.why_not(&needle(&old), &needle(&new), Problem::Absent);
            misplaced(old[0], several.map_or_else(absent, Problem::Ambiguous))
        });
        let Some(span) = found? else {
            let added = changes.iter().map(|line| line.1);
            if hunk.anchors.is_empty() || hunk.at_end {
                appended.extend(added);
            } else {
                edits.push(LineEdit { range: file.line..file.line, lines: added.collect() });
            }
            continue;
        };

        file.advance(span.start);
        let mut line = file.line;
        for run in changes.chunk_by(|a, b| (a.0 == Change::Keep) == (b.0 == Change::Keep)) {
            let added: Vec<&str> = run.iter().filter(|line| line.0 == Change::Add).map(|line| line.1).collect();
            let range = line..line + run.len() - added.len();
            line = range.end;
            if run[0].0 != Change::Keep {
                edits.push(LineEdit { range, lines: added });
            }
        }
        file.advance(span.end);
    }
    file.advance(file.text.len() - 1);
    edits.push(LineEdit { range: file.line..file.line, lines: appended });
    Ok(edits)
}

struct HunkText {
    /// The shown text with an LF on both sides of every line, so that a literal match is of whole lines.
    text: Vec<u8>,
    /// The LF before the first line that hunks may still use, and that line's index.
    cursor: usize,
    line: usize,
    /// Absent unless there are many hunks.
    last_starts: Option<LastStarts>,
}

impl HunkText {
    fn new(bytes: &[u8], hunks: &[Hunk]) -> HunkText {
        let shown = matching::shown(bytes);
        let last: &[u8] = if lines::is_unterminated(&shown) { b"\n" } else { b"" };
        let text = [b"\n", &*shown, last].concat();
        let last_starts = (hunks.len() > 16).then(|| {
            let anchors = hunks.iter().flat_map(|hunk| &hunk.anchors).map(|anchor| vec![*anchor]);
            let without_blank = hunks.iter().filter_map(|hunk| hunk.lines.strip_suffix(&[(Change::Keep, "")]));
            LastStarts::new(
                &text[1..],
                hunks.iter().map(|hunk| &hunk.lines[..]).chain(without_blank).map(old_lines).chain(anchors),
            )
        });
        HunkText { text, cursor: 0, line: 0, last_starts }
    }

    /// The LF after the next line that is the anchor, or else that is the anchor but for its indentation.
    fn anchor(&self, anchor: &str) -> Option<usize> {
        let (rest, exact) = (&self.text[self.cursor..], needle(&[anchor]));
        let found = self.may_start(&[anchor], self.cursor).then(|| occurrences(rest, &exact).next()).flatten();
        let end = found.map(|at| at + exact.len()).or_else(|| {
            let bare = format!("{}\n", anchor.trim_start());
            let is_whole = |&at: &usize| at > 0 && rest[lines::start_at(rest, at)..at].trim_ascii().is_empty();
            occurrences(rest, bare.as_bytes()).find(is_whole).map(|at| at + bare.len())
        });
        Some(self.cursor + end? - 1)
    }

    fn advance(&mut self, to: usize) {
        self.line += lines::breaks(&self.text[self.cursor..to]);
        self.cursor = to;
    }

    /// From the LF before the hunk's old lines to the LF after them. Absent if it has none.
    /// The error holds the matches, if there are too many.
    fn locate(&self, hunk: &Hunk, changes: &[(Change, &str)]) -> Result<Option<Range<usize>>, Option<Several>> {
        let old = old_lines(changes);
        if old.is_empty() {
            return Ok(None);
        }
        let (needle, rest) = (needle(&old), &self.text[self.cursor..]);
        let mut starts = occurrences(rest, &needle).map(|at| self.cursor + at);
        if !self.may_start(&old, self.cursor) {
            return Err(None);
        }
        let first =
            if hunk.at_end { rest.ends_with(&needle).then(|| self.text.len() - needle.len()) } else { starts.next() };
        let first = first.ok_or(None)?;
        if !hunk.at_end
            && hunk.anchors.is_empty()
            && self.may_start(&old, first + 1)
            && let Some(second) = starts.next()
        {
            return Err(Some(self.several(&needle, [first, second].into_iter().chain(starts))));
        }
        Ok(Some(first..first + needle.len() - 1))
    }

    /// False if these lines are known not to begin at `from` or later.
    fn may_start(&self, lines: &[&str], from: usize) -> bool {
        self.last_starts.as_ref().is_none_or(|starts| starts.of(lines).is_some_and(|last| last >= from))
    }

    fn several(&self, needle: &[u8], starts: impl Iterator<Item = usize>) -> Several {
        Several::at(&self.text[1..], starts, needle.len() - 1)
    }

    fn why_not(&self, needle: &[u8], new: &[u8], absent: fn(Miss) -> Problem) -> Problem {
        let elsewhere = self.several(needle, occurrences(&self.text, needle));
        if elsewhere.count > 0 {
            return Problem::Elsewhere(elsewhere);
        }
        absent(nearest::explain(&self.text, 0, &String::from_utf8_lossy(needle), &String::from_utf8_lossy(new)))
    }
}

fn needle(lines: &[&str]) -> Vec<u8> {
    format!("\n{}\n", lines.join("\n")).into_bytes()
}

fn old_lines<'a>(changes: &[(Change, &'a str)]) -> Vec<&'a str> {
    changes.iter().filter(|line| line.0 != Change::Add).map(|line| line.1).collect()
}
