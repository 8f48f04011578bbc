//! UTF-16 as a stream of UTF-8.

use std::io::{self, BufRead, Read};

use super::Reader;

pub struct Utf16<'a> {
    /// Stands after the BOM.
    source: &'a mut Reader,
    unit: fn([u8; 2]) -> u16,
    text: io::Cursor<String>,
}

impl<'a> Utf16<'a> {
    pub fn new(source: &'a mut Reader, is_big_endian: bool) -> Utf16<'a> {
        let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        Utf16 { source, unit, text: io::Cursor::default() }
    }
}

impl Read for Utf16<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.fill_buf()?.is_empty() {
            let (pairs, odd) = self.source.peek(4)?.as_chunks();
            let mut units: Vec<u16> = pairs.iter().copied().map(self.unit).collect();
            // The second half of this character is in the next chunk.
            if let [_, .., 0xD800..=0xDBFF] = units[..] {
                units.pop();
            }
            let (text, used) = match odd {
                [_] if units.is_empty() => (char::REPLACEMENT_CHARACTER.into(), 1),
                _ => (String::from_utf16_lossy(&units), 2 * units.len()),
            };
            self.source.consume(used);
            self.text = io::Cursor::new(text);
        }
        self.text.read(buffer)
    }
}
