//! Collects what the searcher finds in one file, and writes it as rows.

use std::io;
use std::ops::Range;

use grep_searcher::{Searcher, Sink, SinkContext, SinkContextKind, SinkMatch};

use super::listing::{Room, Row, Rows};
use super::pattern::Pattern;
use crate::text::anchors::Anchors;
use crate::text::{excerpt, lines};
use crate::workspace::Source;

const LINE_WIDTH: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Lines,
    /// Only the matching part of each line.
    Matches,
    Files,
    Count,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub mode: Mode,
    /// Lines of context.
    pub before: usize,
    pub after: usize,
    pub numbers: bool,
    /// A space comes before the text.
    pub spaced: bool,
    /// Hashline anchors stand for line numbers.
    pub anchored: bool,
}

struct Line {
    number: u64,
    is_match: bool,
    text: String,
}

pub struct Hits<'a> {
    pub pattern: &'a Pattern,
    /// The lines of the file before the text that is being searched.
    pub lines_before: u64,
    style: Style,
    room: Room,
    count: u64,
    /// Each match with its context.
    groups: Vec<Vec<Line>>,
    /// Context that waits for its match.
    before: Vec<Line>,
}

impl Sink for Hits<'_> {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        let (text, mut rest) = (found.buffer(), found.bytes_range_in_buffer());
        let mut number = self.lines_before + found.line_number().unwrap_or(0);
        // Matches that span lines come as one if no line parts them.
        while !rest.is_empty() && self.wants_more() {
            let first = searcher.multi_line().then(|| self.pattern.lines_at(text, rest.start)).flatten();
            let first = first.unwrap_or(rest.clone());
            self.take(number, text, first.clone());
            (number, rest.start) = (number + lines::breaks(&text[first.clone()]) as u64, first.end);
        }
        Ok(self.wants_more())
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext) -> io::Result<bool> {
        let text = shown(context.bytes(), 0);
        let line = Line { number: self.lines_before + context.line_number().unwrap_or(0), is_match: false, text };
        match (context.kind(), self.groups.last_mut()) {
            (SinkContextKind::After, Some(group)) => group.push(line),
            _ => self.before.push(line),
        }
        Ok(true)
    }
}

impl<'a> Hits<'a> {
    pub fn new(pattern: &'a Pattern, style: Style, room: Room) -> Hits<'a> {
        Hits { pattern, lines_before: 0, style, room, count: 0, groups: Vec::new(), before: Vec::new() }
    }

    pub fn wants_more(&self) -> bool {
        !self.room.is_spent() && (self.style.mode != Mode::Files || self.count == 0)
    }

    /// Takes the lines of a match, the first of which has this number.
    fn take(&mut self, mut number: u64, text: &[u8], found: Range<usize>) {
        let pattern = self.pattern;
        self.count += 1;
        match self.style.mode {
            Mode::Count | Mode::Files => {}
            Mode::Lines => {
                let first = (found.len() > LINE_WIDTH).then(|| pattern.matches(text, found.clone()).next()).flatten();
                self.group(number, &text[found.clone()], first.map_or(0, |first| first.start - found.start));
            }
            Mode::Matches => {
                let mut counted = found.start;
                for part in pattern.matches(text, found).filter(|part| !part.is_empty()) {
                    number += lines::breaks(&text[counted..part.start]) as u64;
                    counted = part.start;
                    if !self.group(number, &text[part], 0) {
                        break;
                    }
                }
            }
        }
    }

    pub fn into_rows(self, path: &dyn Fn() -> String, source: &mut Source, rows: &mut Rows) -> io::Result<()> {
        match self.style.mode {
            _ if self.count == 0 => {}
            Mode::Files => rows.push(path().into()),
            Mode::Count => rows.push(format!("{}:{}", path(), self.count).into()),
            Mode::Lines | Mode::Matches => self.write_lines(&path(), source, rows)?,
        }
        Ok(())
    }

    fn write_lines(self, path: &str, source: &mut Source, rows: &mut Rows) -> io::Result<()> {
        let mut source = self.style.anchored.then(|| source.text(0)).transpose()?;
        let mut anchors = source.as_mut().map(|source| Anchors::new(source));
        let mut previous = None;
        for group in self.groups {
            let after_gap = self.style.before + self.style.after > 0 && previous != Some(group[0].number - 1);
            let (mut text, mut lead) = (String::new(), None);
            for line in group {
                let mark = if line.is_match { ":" } else { "-" };
                lead = lead.or(line.is_match.then_some(text.len()));
                text.extend([path, mark]);
                match &mut anchors {
                    Some(anchors) => text.extend([&anchors.at(line.number)?.to_string(), mark]),
                    None if self.style.numbers => text.extend([itoa::Buffer::new().format(line.number), mark]),
                    None => {}
                }
                text.extend([if self.style.spaced { " " } else { "" }, &line.text, "\n"]);
                previous = Some(line.number);
            }
            text.pop();
            rows.push(Row { text, after_gap, lead: lead.unwrap_or(0) });
        }
        Ok(())
    }

    /// Records a match of one or more lines. False once there is no room for another.
    fn group(&mut self, first: u64, matched: &[u8], focus: usize) -> bool {
        let mut group = std::mem::take(&mut self.before);
        let mut rest = matched;
        for number in first.. {
            let line;
            (line, rest) = rest.split_at(lines::skip(rest, 0, 1));
            let text = shown(line, if number == first { focus } else { 0 });
            // A row is longer than this, so the room never runs out early.
            self.room.take_bytes(text.len() + 2);
            group.push(Line { number, is_match: true, text });
            if rest.is_empty() || self.room.is_spent() {
                break;
            }
        }
        self.room.take_bytes(group.iter().filter(|line| !line.is_match).map(|line| line.text.len() + 2).sum());
        self.room.take_row();
        self.groups.push(group);
        !self.room.is_spent()
    }
}

/// The line, or the part of a long one around byte `focus`.
fn shown(line: &[u8], focus: usize) -> String {
    let line = lines::without_ending(line);
    if line.len() <= LINE_WIDTH { String::from_utf8_lossy(line).into() } else { excerpt(line, focus, LINE_WIDTH) }
}
