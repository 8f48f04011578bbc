//! Text that no longer changes, addressed by line.
//!
//! A line too long for one reply counts as several, so that paging by line reaches every byte.

use memchr::{memchr_iter, memrchr};

const BLOCK_BYTES: usize = 32_000;

pub struct Log {
    blocks: Vec<Block>,
    /// The most bytes that count as one line: enough for any character.
    width: usize,
    bytes: usize,
    end: u64,
}

/// Lines that follow one another. Only the last may lack a newline.
struct Block {
    first: u64,
    count: u64,
    text: String,
}

/// Numbers start at 0, and skip the lines that were shed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line<'a> {
    pub number: u64,
    pub text: &'a str,
}

impl Log {
    pub fn new(width: usize) -> Log {
        Log { blocks: Vec::new(), width, bytes: 0, end: 0 }
    }

    /// A log of `text` alone, whose numbers go on from this one's.
    pub fn continued(&self, text: &str) -> Log {
        let mut log = Log { end: self.end, ..Log::new(self.width) };
        log.push(text);
        log
    }

    /// The size of what is kept.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The number that the next line will get.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Adds lines. Later text starts a new one, whether or not this ends in a newline.
    pub fn push(&mut self, mut text: &str) {
        while !text.is_empty() {
            let window = &text[..text.floor_char_boundary(self.width)];
            let lines;
            (lines, text) = text.split_at(memrchr(b'\n', window.as_bytes()).map_or(window.len(), |last| last + 1));
            let count = memchr_iter(b'\n', lines.as_bytes()).count().max(1) as u64;
            match self.blocks.last_mut() {
                Some(last) if last.text.ends_with('\n') && last.text.len() + lines.len() <= BLOCK_BYTES => {
                    last.text += lines;
                    last.count += count;
                }
                last => {
                    last.into_iter().for_each(|full| full.text.shrink_to_fit());
                    self.blocks.push(Block { first: self.end, count, text: lines.to_owned() });
                }
            }
            self.bytes += lines.len();
            self.end += count;
        }
    }

    /// Drops about `bytes` that follow the first `head` bytes. The newest lines always stay.
    pub fn shed(&mut self, head: usize, bytes: usize) {
        let (newest, mut start) = (self.blocks.last().map(|block| block.first), 0);
        self.blocks.retain(|block| {
            let kept = !(head..head + bytes).contains(&start) || Some(block.first) == newest;
            start += block.text.len();
            kept
        });
        self.bytes = self.texts().map(str::len).sum();
    }

    /// The kept lines, from a number on.
    pub fn lines(&self, from: u64) -> impl DoubleEndedIterator<Item = Line<'_>> {
        let passed = self.blocks.partition_point(|block| block.first + block.count <= from);
        self.blocks[passed..].iter().flat_map(move |block| {
            let lines = (block.first..).zip(block.text.split_inclusive('\n'));
            lines.filter(|&(number, _)| number >= from).map(|(number, text)| Line { number, text }).collect::<Vec<_>>()
        })
    }

    /// All that is kept, in large pieces.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(|block| block.text.as_str())
    }
}

/// The line that is being drawn. It goes to the log when it ends, or when it is too long to be a redrawn one.
#[derive(Default)]
pub struct OpenLine(pub String);

impl OpenLine {
    const MAX_BYTES: usize = 64_000;

    pub fn write(&mut self, text: &str, log: &mut Log) {
        let (ended, open) = text.split_at(memrchr(b'\n', text.as_bytes()).map_or(0, |last| last + 1));
        if !ended.is_empty() {
            log.push(&(std::mem::take(&mut self.0) + ended));
        }
        self.0 += open;
        if self.0.len() > Self::MAX_BYTES {
            log.push(&std::mem::take(&mut self.0));
        }
    }
}
