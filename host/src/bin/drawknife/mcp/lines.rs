//! Cuts stdin into lines, in bounded memory.

use rmcp::model::RequestId;

use super::scan::Scan;
use super::stdio::Input;

/// The longest line that is kept.
pub const MAX_BYTES: usize = 64_000_000;
/// The least room that a read is given.
const CHUNK: usize = 64 << 10;
/// The most room that is kept after a long line.
const KEPT: usize = 4 << 20;

pub enum Line<'a> {
    Whole(&'a [u8]),
    /// A line over `MAX_BYTES`, of which only the id is left.
    TooLong(Option<RequestId>),
}

pub struct Lines {
    /// Absent after its end.
    input: Option<Input>,
    buffer: Vec<u8>,
    /// Where the next line starts in the buffer.
    start: usize,
    /// There is no LF from `start` to here.
    searched: usize,
    /// Present while a line that is too long goes by.
    skipping: Option<Scan>,
}

impl Lines {
    pub fn new(input: Input) -> Lines {
        Lines { input: Some(input), buffer: Vec::new(), start: 0, searched: 0, skipping: None }
    }

    /// The next line, without its LF. Nothing is lost if this is dropped midway.
    pub async fn next(&mut self) -> Option<Line<'_>> {
        let end = loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[self.searched..]) {
                break self.searched + at;
            }
            self.make_room();
            // Input that fails, as a terminal does when it is closed, has ended too.
            if self.input.as_ref()?.read(&mut self.buffer).await.unwrap_or(0) == 0 {
                self.input = None;
                self.buffer.push(b'\n');
            }
        };
        let line = &self.buffer[self.start..end];
        (self.start, self.searched) = (end + 1, end + 1);
        if self.skipping.is_none() && line.len() <= MAX_BYTES {
            return Some(Line::Whole(line));
        }
        let mut scan = self.skipping.take().unwrap_or_default();
        scan.feed(line);
        Some(Line::TooLong(scan.id))
    }

    fn make_room(&mut self) {
        self.buffer.drain(..self.start);
        if self.skipping.is_some() || self.buffer.len() > MAX_BYTES {
            self.skipping.get_or_insert_default().feed(&self.buffer);
            self.buffer.clear();
        }
        if self.buffer.len() < CHUNK {
            self.buffer.shrink_to(KEPT);
        }
        self.buffer.reserve(CHUNK);
        (self.start, self.searched) = (0, self.buffer.len());
    }
}
