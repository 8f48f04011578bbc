//! Collects what the scanner finds in one file, and writes it as rows.

use std::io;

use grep_matcher::Matcher;
use grep_regex::RegexMatcher;

use super::{Room, Row, Rows};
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
    matcher: &'a RegexMatcher,
    style: Style,
    room: Room,
    count: u64,
    /// The number of the next line, and how much context the last match still lacks.
    line: u64,
    owed: usize,
    /// Each match with its context.
    groups: Vec<Vec<Line>>,
    /// Context that waits for its match.
    before: Vec<Line>,
}

impl<'a> Hits<'a> {
    pub fn new(matcher: &'a RegexMatcher, style: Style, room: Room) -> Hits<'a> {
        Hits { matcher, style, room, count: 0, line: 1, owed: 0, groups: Vec::new(), before: Vec::new() }
    }

    /// Takes the next lines, which match. False once no more are wanted.
    pub fn matched(&mut self, bytes: &[u8]) -> bool {
        let (matcher, first) = (self.matcher, self.line);
        self.count += 1;
        match self.style.mode {
            Mode::Count => return true,
            Mode::Files => return false,
            Mode::Lines => {
                let long =
                    (bytes.len() > LINE_WIDTH).then(|| matcher.find(lines::without_ending(bytes)).ok().flatten());
                self.group(first, bytes, long.flatten().map_or(0, |found| found.start()));
            }
            Mode::Matches => {
                let (mut number, mut counted) = (first, 0);
                let _ = matcher.find_iter(bytes, |found| {
                    number += lines::breaks(&bytes[counted..found.start()]) as u64;
                    counted = found.start();
                    found.is_empty() || self.group(number, &bytes[found], 0)
                });
            }
        }
        (self.line, self.owed) = (first + lines::breaks(bytes) as u64, self.style.after);
        !self.room.is_spent()
    }

    /// Takes the next lines, which do not match. `more` says whether a match may yet follow them.
    pub fn pass(&mut self, mut bytes: &[u8], more: bool) {
        let context =
            |number, line| Line { number, is_match: false, text: excerpt(lines::without_ending(line), 0, LINE_WIDTH) };
        while let Some(group) = self.groups.last_mut().filter(|_| self.owed > 0 && !bytes.is_empty()) {
            let line;
            (line, bytes) = bytes.split_at(lines::skip(bytes, 0, 1));
            group.push(context(self.line, line));
            (self.line, self.owed) = (self.line + 1, self.owed - 1);
        }
        if more && matches!(self.style.mode, Mode::Lines | Mode::Matches) {
            self.line += lines::breaks(bytes) as u64;
            let last = bytes.split_inclusive(|&byte| byte == b'\n').rev().take(self.style.before);
            let last: Vec<Line> = (1..).zip(last).map(|(back, line)| context(self.line - back, line)).collect();
            self.before.extend(last.into_iter().rev());
            self.before.drain(..self.before.len().saturating_sub(self.style.before));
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
        for (number, line) in (first..).zip(matched.split_inclusive(|&byte| byte == b'\n')) {
            let text = excerpt(lines::without_ending(line), if number == first { focus } else { 0 }, LINE_WIDTH);
            // A row is longer than this, so the room never runs out early.
            self.room.take_bytes(text.len() + 2);
            group.push(Line { number, is_match: true, text });
            if self.room.is_spent() {
                break;
            }
        }
        self.room.take_bytes(group.iter().filter(|line| !line.is_match).map(|line| line.text.len() + 2).sum());
        self.room.take_row();
        self.groups.push(group);
        !self.room.is_spent()
    }
}
