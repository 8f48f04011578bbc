//! The one matcher: literal, against the text as `read` shows it.

use std::borrow::Cow;

use memchr::memmem::{self, Finder};
use memchr::{memchr, memchr_iter, memchr2};

use super::lines::{self, Endings};
use super::places;
use super::splice::Splice;

/// Matches past this many are not counted.
pub const MOST_COUNTED: usize = 1000;
const MOST_LISTED: usize = 10;

/// A request to replace text.
#[derive(Clone, Copy)]
pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub all: bool,
    pub whole_word: bool,
}

#[derive(Debug)]
pub enum Mismatch {
    Absent,
    /// There are matches, but none is a whole word.
    InsideWords,
    Ambiguous(Several),
}

/// Where a text matches more than once.
#[derive(Debug)]
pub struct Several {
    /// At most one over [`MOST_COUNTED`].
    pub count: usize,
    /// The first few lines with a match, and whether there are more.
    pub lines: Vec<usize>,
    pub more_lines: bool,
    /// Numbered lines that tell those places apart.
    pub telling: Vec<(usize, String)>,
}

impl Several {
    /// `starts` are rising positions in `text`, of matches that are `length` bytes long.
    pub fn at(text: &[u8], starts: impl Iterator<Item = usize>, length: usize) -> Several {
        let mut several = Several { count: 0, lines: Vec::new(), more_lines: false, telling: Vec::new() };
        let (mut line, mut counted, mut listed) = (1, 0, Vec::new());
        for start in starts.take(MOST_COUNTED + 1) {
            several.count += 1;
            line += lines::breaks(&text[counted..start]);
            counted = start;
            if several.lines.last() != Some(&line) {
                several.more_lines = several.lines.len() == MOST_LISTED;
                several.lines.extend((!several.more_lines).then_some(line));
                listed.extend((!several.more_lines).then_some((line, start)));
            }
        }
        several.telling = places::tell_apart(text, &listed, length);
        several
    }
}

/// The text as `read` shows it: no BOM, and LF for CRLF.
pub fn shown(bytes: &[u8]) -> Cow<'_, [u8]> {
    let body = &bytes[super::start(bytes)..];
    let mut hidden = hidden_crs(body).peekable();
    if hidden.peek().is_none() {
        return body.into();
    }
    let (mut text, mut kept) = (Vec::with_capacity(body.len()), 0);
    for at in hidden {
        text.extend_from_slice(&body[kept..at]);
        kept = at + 1;
    }
    text.extend_from_slice(&body[kept..]);
    text.into()
}

/// The position of the CR of each CRLF.
pub fn hidden_crs(body: &[u8]) -> impl Iterator<Item = usize> {
    memchr_iter(b'\r', body).filter(|&at| body.get(at + 1) == Some(&b'\n'))
}

/// A replacement that has been found to apply.
pub struct Matches<'a> {
    bytes: &'a [u8],
    /// What was searched: the bytes after the BOM, or a copy with CRs hidden.
    text: Cow<'a, [u8]>,
    request: Replacement<'a>,
    /// The new text for a line that ends in CRLF, if that differs.
    for_crlf: Option<String>,
    first: usize,
}

/// Finds a non-empty `request.old` in valid UTF-8.
pub fn find<'a>(bytes: &'a [u8], request: Replacement<'a>) -> Result<Matches<'a>, Mismatch> {
    let (body, old) = (&bytes[super::start(bytes)..], request.old.as_bytes());
    let is_raw = memchr(b'\r', old).is_some() && memmem::find(body, old).is_some();
    // Hiding CRs cannot matter to a text that holds no line break.
    let text = if is_raw || memchr2(b'\r', b'\n', old).is_none() { body.into() } else { shown(bytes) };

    let mut starts = starts(&text, request);
    let Some(first) = starts.next() else {
        let inside_words = request.whole_word && memmem::find(&text, old).is_some();
        return Err(if inside_words { Mismatch::InsideWords } else { Mismatch::Absent });
    };
    if !request.all
        && let Some(second) = starts.next()
    {
        return Err(Mismatch::Ambiguous(Several::at(&text, [first, second].into_iter().chain(starts), old.len())));
    }
    drop(starts);
    let for_crlf = (!is_raw && request.new.contains('\n')).then(|| lines::with_crlf(request.new));
    Ok(Matches { bytes, text, request, for_crlf, first })
}

impl Matches<'_> {
    pub fn first_line(&self) -> usize {
        lines::number_at(&self.text, self.first)
    }

    /// One splice of the file's bytes for each match, left to right.
    pub fn splices(&self) -> impl Iterator<Item = Splice<'_>> {
        let start = super::start(self.bytes);
        // A copy lacks the hidden CRs. Positions rise, so those passed are counted once.
        let copied = if matches!(self.text, Cow::Owned(_)) { &self.bytes[start..] } else { &[] };
        let (mut hidden, mut passed) = (hidden_crs(copied).peekable(), 0);
        let mut in_file = move |at: usize| {
            while hidden.next_if(|&cr| cr < at + passed).is_some() {
                passed += 1;
            }
            start + at + passed
        };

        let mut endings = Endings::new(self.bytes);
        self.taken().map(move |at| {
            let range = in_file(at)..in_file(at + self.request.old.len());
            let text = self.for_crlf.as_deref().filter(|_| endings.is_crlf(range.start));
            Splice { range, text: text.unwrap_or(self.request.new).into() }
        })
    }

    /// How many matches of a `replace_all` lie inside longer words.
    pub fn inside_words(&self) -> u64 {
        let Replacement { old, all, whole_word, .. } = self.request;
        let (opens, closes) = (old.starts_with(is_word), old.ends_with(is_word));
        if !all || whole_word || !(opens || closes) {
            return 0;
        }
        let is_inside =
            |&at: &usize| (opens && word_before(&self.text, at)) || (closes && word_after(&self.text, at + old.len()));
        self.taken().filter(is_inside).count() as u64
    }

    /// The starts of the matches that are replaced, which do not overlap.
    fn taken(&self) -> impl Iterator<Item = usize> {
        let others = self.request.all.then(|| starts(&self.text, self.request)).into_iter().flatten();
        let mut free = 0;
        std::iter::once(self.first).chain(others).filter(move |&at| {
            let is_free = at >= free;
            if is_free {
                free = at + self.request.old.len();
            }
            is_free
        })
    }
}

fn starts<'a>(text: &'a [u8], request: Replacement<'a>) -> impl Iterator<Item = usize> {
    let length = request.old.len();
    occurrences(text, request.old.as_bytes())
        .filter(move |&at| !request.whole_word || !(word_before(text, at) || word_after(text, at + length)))
}

fn word_before(text: &[u8], at: usize) -> bool {
    text[at.saturating_sub(4)..at].utf8_chunks().last().is_some_and(|part| part.valid().ends_with(is_word))
}

fn word_after(text: &[u8], at: usize) -> bool {
    text[at..text.len().min(at + 4)].utf8_chunks().next().is_some_and(|part| part.valid().starts_with(is_word))
}

fn is_word(c: char) -> bool {
    // The second test adds `_`, and the combining marks that make a letter another one.
    c.is_alphanumeric() || regex_syntax::is_word_character(c)
}

/// Every start of a non-empty `needle`, overlapping ones too, in linear time.
pub fn occurrences<'a>(text: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> {
    let finder = Finder::new(needle);
    // The last match, and its distance from the one before.
    let mut last: Option<(usize, usize)> = None;
    std::iter::from_fn(move || {
        let length = needle.len();
        last = Some(match last {
            None => (finder.find(text)?, length),
            // Matches this close make `step` the needle's period, so only the new bytes need a look.
            Some((at, step)) if step <= length / 2 && text[at + length..].starts_with(&needle[length - step..]) => {
                (at + step, step)
            }
            Some((at, _)) => finder.find(&text[at + 1..]).map(|distance| (at + 1 + distance, distance + 1))?,
        });
        last.map(|(at, _)| at)
    })
}
