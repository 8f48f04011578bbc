//! One page of lines from a stream of any size, in bounded memory.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use super::labels::Labels;
use super::lines;

/// A longer line is cut, unless it was asked for by its column.
const MOST_CHARACTERS: usize = 2000;
const BLOCK_BYTES: u64 = 16 << 10;

/// The line breaks of a stream, counted in one pass.
pub struct Survey {
    /// Absent if the pass stopped early.
    pub lines: Option<u64>,
    pub ends_in_newline: bool,
    /// Positions, each with the number of line breaks before it.
    marks: Vec<(u64, u64)>,
}

impl Survey {
    /// Reads to the end, or until line `enough` has begun.
    pub fn take(source: &mut dyn BufRead, enough: u64) -> io::Result<Survey> {
        let mut survey = Survey { lines: None, ends_in_newline: false, marks: vec![(0, 0)] };
        let (mut position, mut breaks) = (0, 0);
        while breaks < enough {
            let chunk = source.fill_buf()?;
            let length = chunk.len();
            if length == 0 {
                survey.lines = Some(breaks + u64::from(position > 0 && !survey.ends_in_newline));
                break;
            }
            survey.ends_in_newline = chunk.ends_with(b"\n");
            position += length as u64;
            breaks += lines::breaks(chunk) as u64;
            survey.marks.push((position, breaks));
            source.consume(length);
        }
        Ok(survey)
    }

    /// A position before `line`, and the line breaks to skip from there to reach it.
    pub fn approach(&self, line: u64) -> (u64, u64) {
        let after = self.marks.partition_point(|&(_, breaks)| breaks + 1 < line);
        let (position, breaks) = self.marks[after.saturating_sub(1)];
        (position, line - 1 - breaks)
    }
}

pub fn skip_lines(source: &mut dyn BufRead, mut count: u64) -> io::Result<()> {
    while count > 0 {
        let chunk = source.fill_buf()?;
        let breaks = (lines::breaks(chunk) as u64).min(count);
        let length = if breaks < count { chunk.len() } else { lines::skip(chunk, 0, breaks as usize) };
        if length == 0 {
            break;
        }
        count -= breaks;
        source.consume(length);
    }
    Ok(())
}

/// Which lines to show. The source stands at the start of line `first`.
pub struct Window {
    pub first: u64,
    pub last: u64,
    /// Where to begin in the first line, in characters from 1.
    pub column: u64,
    pub budget: usize,
}

pub struct Page {
    pub text: String,
    pub last: u64,
    /// The column to continue from, if the only line was cut.
    pub cut_at: Option<u64>,
    pub more: bool,
    /// The first line shown that is not valid UTF-8.
    pub invalid_line: Option<u64>,
}

/// The window's column lies past the end of a line of this many characters.
pub struct ShortLine(pub u64);

pub fn page(source: &mut dyn BufRead, window: &Window, labels: &Labels) -> io::Result<Result<Page, ShortLine>> {
    let mut block = match skip_characters(source, window.column - 1)? {
        Ok(rest) => rest,
        Err(short) => return Ok(Err(short)),
    };
    let mut page = Page { text: String::new(), last: window.first - 1, cut_at: None, more: false, invalid_line: None };
    let longest = if window.column > 1 { window.budget } else { 0 }.max(4 * MOST_CHARACTERS) + 8;
    while !page.more && read_lines(source, &mut block, longest as u64)? {
        let (content, invalid_at) = match simdutf8::compat::from_utf8(&block) {
            Ok(content) => (Cow::Borrowed(content), usize::MAX),
            Err(error) => (String::from_utf8_lossy(&block), error.valid_up_to()),
        };
        page.text.reserve(content.len() + content.len() / 4);
        let mut at = 0;
        while at < content.len() && !page.more {
            let end = content.len().min(lines::end_at(content.as_bytes(), at) + 1);
            let line = &content[at..at + lines::without_ending(&content.as_bytes()[at..end]).len()];
            if page.last < window.last && page.push(line, window, labels) {
                page.invalid_line = page.invalid_line.or((invalid_at < end).then_some(page.last));
                page.more = page.cut_at.is_some();
            } else {
                page.more = true;
            }
            at = end;
        }
        block.clear();
    }
    page.text.pop();
    Ok(Ok(page))
}

impl Page {
    /// False if there is no room for the line.
    fn push(&mut self, line: &str, window: &Window, labels: &Labels) -> bool {
        let (number, before) = (self.last + 1, self.text.len());
        let column = if number == window.first { window.column } else { 1 };
        let cut =
            (column == 1 && line.len() > MOST_CHARACTERS).then(|| line.char_indices().nth(MOST_CHARACTERS)).flatten();
        let (shown, mark) = match cut {
            Some((end, _)) => (&line[..end], format!("… [line {number} continues at column={}]", MOST_CHARACTERS + 1)),
            None => (line, String::new()),
        };
        labels.write(number, &mut self.text);
        let room = window.budget.saturating_sub(self.text.len());
        if shown.len() + mark.len() < room {
            self.text.extend([shown, &mark]);
        } else if number == window.first {
            let part = &shown[..shown.floor_char_boundary(room.saturating_sub(1))];
            self.text.push_str(part);
            self.cut_at = Some(column + part.chars().count() as u64);
        } else {
            self.text.truncate(before);
            return false;
        }
        self.text.push('\n');
        self.last = number;
        true
    }
}

/// Adds whole lines to the block, of which the last loses what it has past `longest` more bytes. False at the end.
fn read_lines(source: &mut dyn BufRead, block: &mut Vec<u8>, longest: u64) -> io::Result<bool> {
    block.reserve(BLOCK_BYTES as usize + 256);
    source.take(BLOCK_BYTES).read_to_end(block)?;
    if source.take(longest).read_until(b'\n', block)? as u64 == longest && !block.ends_with(b"\n") {
        // Half a character would look like a file that is not UTF-8.
        let partial = block.iter().rev().take(4).position(|&byte| !super::is_continuation(byte));
        block.truncate(block.len() - partial.map_or(0, |back| back + 1));
        skip_lines(source, 1)?;
    }
    Ok(!block.is_empty())
}

/// Skips characters as they are shown, a bad sequence being one. Gives the bytes read past them.
fn skip_characters(source: &mut dyn BufRead, count: u64) -> io::Result<Result<Vec<u8>, ShortLine>> {
    let (mut block, mut skipped) = (Vec::new(), 0);
    while skipped < count {
        let ended = source.take(1 << 16).read_to_end(&mut block)? == 0;
        let line_end = lines::end_at(&block, 0);
        let is_whole = ended || line_end < block.len();
        let line = lines::without_ending(&block[..block.len().min(line_end + 1)]);
        let lengths = line.utf8_chunks().flat_map(|chunk| {
            let bad = Some(chunk.invalid().len()).filter(|&length| length > 0);
            chunk.valid().chars().map(char::len_utf8).chain(bad)
        });
        let mut at = 0;
        for length in lengths {
            // The block may end inside a character or a CRLF.
            if skipped == count || (!is_whole && at + 4 >= line.len()) {
                break;
            }
            at += length;
            skipped += 1;
        }
        if is_whole && at == line.len() {
            return Ok(Err(ShortLine(skipped)));
        }
        block.drain(..at);
    }
    Ok(Ok(block))
}
