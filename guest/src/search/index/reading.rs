//! What the index keeps of a file, and how it comes by that.

use std::io::{self, BufRead};

use memchr::memrchr;

use crate::text::lines;
use crate::text::sieve::{BLOCK_BYTES, Filter, Filters, OVERLAP_BYTES};
use crate::workspace::{Decoding, Form, Place, Reader};

/// A larger file is always scanned.
const MOST_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub enum Content {
    #[default]
    Unread,
    Reading,
    /// Always scanned: it is too large, there was no room, or its text is not its bytes. So no hidden value is here.
    Opaque,
    Binary,
    Text(Text),
}

pub struct Text {
    /// Apart from the others, since most files have no more and every search asks it.
    pub first: Filter,
    pub later: Box<[Block]>,
    pub size: u32,
    pub is_utf8: bool,
}

/// It ends with a line, unless it holds no line break at all.
#[derive(Clone, Copy)]
pub struct Block {
    pub filter: Filter,
    /// The start of the line in which it begins, and the number of lines before that.
    pub start: u32,
    pub lines_before: u32,
}

pub struct Reading {
    pub place: Place,
    reader: Reader,
    blocks: Vec<Block>,
    size: u32,
    line_start: u32,
    lines: u32,
    is_utf8: bool,
}

impl Text {
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        [Block { filter: self.first, start: 0, lines_before: 0 }].into_iter().chain(self.later.iter().copied())
    }
}

impl Content {
    pub fn release(self, filters: &mut Filters) {
        if let Content::Text(text) = self {
            text.blocks().for_each(|block| filters.remove(block.filter));
        }
    }
}

impl Reading {
    pub fn begin(place: Place, decoding: &Decoding) -> (Content, Option<Reading>) {
        let Ok(reader) = Reader::open_by_name(&place) else { return (Content::Opaque, None) };
        let mut source = decoding.source(reader, &[place.name()]);
        let is_small =
            |reader: &Reader| reader.has_ended() || reader.status().is_ok_and(|status| status.size <= MOST_BYTES);
        match source.form() {
            Ok(Form::Binary) => (Content::Binary, None),
            Ok(Form::Plain) if is_small(&source.reader) => {
                let (reader, blocks) = (source.reader, Vec::new());
                (
                    Content::Reading,
                    Some(Reading { place, reader, blocks, size: 0, line_start: 0, lines: 0, is_utf8: true }),
                )
            }
            _ => (Content::Opaque, None),
        }
    }

    /// Takes in one block. After the last, gives the file's content.
    pub fn step(&mut self, filters: &mut Filters) -> Option<Content> {
        match self.take_block(filters) {
            Ok(false) => None,
            Ok(true) => {
                let (first, later) = (self.blocks[0].filter, self.blocks[1..].into());
                Some(Content::Text(Text { first, later, size: self.size, is_utf8: self.is_utf8 }))
            }
            Err(_) => {
                self.blocks.iter().for_each(|block| filters.remove(block.filter));
                Some(Content::Opaque)
            }
        }
    }

    /// True if it was the last.
    fn take_block(&mut self, filters: &mut Filters) -> io::Result<bool> {
        let ahead = self.reader.peek(BLOCK_BYTES + OVERLAP_BYTES)?;
        let is_last = ahead.len() < BLOCK_BYTES + OVERLAP_BYTES;
        let line_end = if is_last { Some(ahead.len()) } else { memrchr(b'\n', &ahead[..BLOCK_BYTES]).map(|at| at + 1) };
        let between_characters = || (BLOCK_BYTES - 3..=BLOCK_BYTES).find(|&at| ahead[at] & 0xC0 != 0x80);
        let length = line_end.or_else(between_characters).unwrap_or(BLOCK_BYTES);
        let filter = filters.add(&ahead[..line_end.unwrap_or(length + OVERLAP_BYTES)]);
        let filter = filter.ok_or(io::ErrorKind::OutOfMemory)?;
        self.blocks.push(Block { filter, start: self.line_start, lines_before: self.lines });
        self.is_utf8 &= simdutf8::basic::from_utf8(&ahead[..length]).is_ok();
        self.lines += lines::breaks(&ahead[..length]) as u32;
        self.size += length as u32;
        self.line_start = if line_end.is_some() { self.size } else { self.line_start };
        self.reader.consume(length);
        if u64::from(self.size) > MOST_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(is_last) }
    }
}
