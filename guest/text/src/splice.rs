//! Changes as splices: every byte outside them is kept.

use std::borrow::Cow;
use std::ops::Range;

use super::lines::{self, Endings};

/// Puts `text` in place of a range of the file's bytes.
#[derive(Clone, Debug)]
pub struct Splice<'a> {
    pub range: Range<usize>,
    pub text: Cow<'a, str>,
}

impl Splice<'_> {
    pub fn into_owned(self) -> Splice<'static> {
        Splice { range: self.range, text: self.text.into_owned().into() }
    }
}

/// Applies splices that are in order and do not overlap. Gives up once the result passes `cap`.
pub fn apply<'a>(bytes: &[u8], splices: impl IntoIterator<Item = Splice<'a>>, cap: usize) -> Option<Vec<u8>> {
    // The slack spares most results a second allocation and copy.
    let mut result = Vec::with_capacity(bytes.len() + bytes.len() / 16 + 256);
    let mut kept = 0;
    for Splice { range, text } in splices {
        result.extend_from_slice(&bytes[kept..range.start]);
        result.extend_from_slice(text.as_bytes());
        kept = range.end;
        if result.len() > cap {
            return None;
        }
    }
    result.extend_from_slice(&bytes[kept..]);
    (result.len() <= cap).then_some(result)
}

/// Inserts `text` as whole lines after line `after`, which exists or is 0.
pub fn insertion(bytes: &[u8], after: usize, text: &str) -> Splice<'static> {
    let start = super::start(bytes);
    let at = lines::skip(bytes, start, after);
    let is_crlf = Endings::new(bytes).is_crlf(at);
    let mut text = if is_crlf { lines::with_crlf(text) } else { text.to_owned() };
    if lines::is_unterminated(&bytes[start..at]) {
        text.insert_str(0, lines::ending(is_crlf));
    } else if bytes.len() > start && !text.ends_with('\n') {
        text.push_str(lines::ending(is_crlf));
    }
    Splice { range: at..at, text: text.into() }
}

/// Puts `lines` in place of a range of the file's lines, counted from 0.
#[derive(Debug)]
pub struct LineEdit<'a> {
    pub range: Range<usize>,
    pub lines: Vec<&'a str>,
}

/// The splices for line edits that are in order and do not overlap. New lines take the ending of
/// the line where they go, and a file that had no final newline gets none.
pub fn by_lines(bytes: &[u8], edits: &[LineEdit]) -> Vec<Splice<'static>> {
    let start = super::start(bytes);
    let (mut endings, mut line, mut at) = (Endings::new(bytes), 0, start);
    let mut splices: Vec<Splice> = Vec::new();
    for edit in edits {
        let from = lines::skip(bytes, at, edit.range.start - line);
        (line, at) = (edit.range.end, lines::skip(bytes, from, edit.range.len()));
        let ending = lines::ending(endings.is_crlf(from));
        let text: String = edit.lines.iter().flat_map(|line| [line, ending]).collect();
        match splices.last_mut().filter(|last| last.range.end == from) {
            Some(last) => {
                last.range.end = at;
                last.text.to_mut().push_str(&text);
            }
            None => splices.push(Splice { range: from..at, text: text.into() }),
        }
    }
    if let Some(last) = splices.last_mut().filter(|last| last.range.end == bytes.len())
        && lines::is_unterminated(&bytes[start..])
    {
        if last.text.is_empty() {
            // The line before becomes the last, and gives up its ending unless it is empty.
            let before = lines::without_ending(&bytes[start..last.range.start]);
            if lines::is_unterminated(before) {
                last.range.start = start + before.len();
            }
            return splices;
        }
        let (ending, text) = (lines::ending(endings.is_crlf(bytes.len())), last.text.to_mut());
        let content = lines::without_ending(text.as_bytes()).len();
        // An empty last line exists only through its ending.
        if lines::is_unterminated(&text.as_bytes()[..content]) {
            text.truncate(content);
        }
        if last.range.is_empty() {
            text.insert_str(0, ending);
        }
    }
    splices
}
