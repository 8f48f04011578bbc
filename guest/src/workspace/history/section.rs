//! What history's files are made of: a head line, contents one after another, and an index of them.
//!
//! The head is written last and holds the index's hash, and the index holds each content's. So a
//! section that was cut short or damaged is never taken for whole, although nothing is synced.

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::change::Flaw;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::write_all;

/// Followed by three numbers of 16 hexadecimal digits: the contents' length, the index's, and its hash.
const FORMAT: &str = "drawknife 1";
const HEAD_BYTES: usize = FORMAT.len() + 3 * 17 + 1;
/// Less than the size at which the native host hurries a write to the disk, where a save may be waiting.
pub const CHUNK_BYTES: usize = 192 << 10;

/// The index of the section at `start`, and where the section ends.
pub fn read(file: &Descriptor, start: u64) -> Result<(Vec<u8>, u64), Flaw> {
    let (head, _) = file.read(HEAD_BYTES as u64, start).map_err(|_| Flaw::Damaged)?;
    if head.iter().all(|&byte| byte == 0) {
        return Err(Flaw::Unfinished);
    }
    let head = str::from_utf8(&head).ok().and_then(|head| head.strip_prefix("drawknife ")).ok_or(Flaw::Damaged)?;
    let numbers: Vec<_> = head.split_whitespace().map_while(|word| u64::from_str_radix(word, 16).ok()).collect();
    let (contents, length, hash) = match numbers[..] {
        [1, contents, length, hash] => (contents, length, hash),
        [version, ..] if version > 1 => return Err(Flaw::Newer),
        _ => return Err(Flaw::Damaged),
    };
    let (at, mut index) = (contents.saturating_add(start + HEAD_BYTES as u64), Vec::new());
    match read_range(file, at, length, &mut |chunk| index.extend_from_slice(chunk)) {
        Ok(()) if xxh3_64_with_seed(&index, start) == hash => Ok((index, at + length)),
        _ => Err(Flaw::Damaged),
    }
}

/// Fails if the file ends too soon.
pub fn read_range(file: &Descriptor, mut at: u64, mut left: u64, take: &mut dyn FnMut(&[u8])) -> Result<(), ErrorCode> {
    while left > 0 {
        let (chunk, _) = file.read(left.min(CHUNK_BYTES as u64), at)?;
        if chunk.is_empty() {
            return Err(ErrorCode::Io);
        }
        take(&chunk);
        (at, left) = (at + chunk.len() as u64, left - chunk.len() as u64);
    }
    Ok(())
}

/// Writes one section. A small one takes a single write. A failure shows when it is sealed.
pub struct Writer {
    pub file: Rc<Descriptor>,
    start: u64,
    /// Where the buffer goes.
    flushed: u64,
    buffer: Vec<u8>,
    failure: Option<ErrorCode>,
}

impl Writer {
    pub fn new(file: Rc<Descriptor>, start: u64) -> Writer {
        Writer { file, start, flushed: start, buffer: vec![0; HEAD_BYTES], failure: None }
    }

    pub fn position(&self) -> u64 {
        self.flushed + self.buffer.len() as u64
    }

    pub fn add(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(CHUNK_BYTES) {
            if self.buffer.len() + chunk.len() > CHUNK_BYTES {
                self.flush();
            }
            self.buffer.extend_from_slice(chunk);
        }
    }

    /// Takes back what was added after `position`.
    pub fn rewind(&mut self, position: u64) {
        self.flushed = self.flushed.min(position);
        self.buffer.truncate((position - self.flushed) as usize);
    }

    /// Makes what has been added readable.
    pub fn flush(&mut self) {
        self.failure = self.failure.or_else(|| write_all(&self.file, &self.buffer, self.flushed).err());
        self.flushed = self.position();
        self.buffer.clear();
    }

    /// Gives where the section ends.
    pub fn seal(mut self, index: &[u8]) -> Result<u64, ErrorCode> {
        let contents = self.position() - self.start - HEAD_BYTES as u64;
        // The seed keeps a section that lies within some content from passing for one of this file.
        let hash = xxh3_64_with_seed(index, self.start);
        let head = format!("{FORMAT} {contents:016x} {:016x} {hash:016x}\n", index.len());
        self.add(index);
        let is_buffered = self.flushed == self.start;
        if is_buffered {
            self.buffer[..HEAD_BYTES].copy_from_slice(head.as_bytes());
        }
        self.flush();
        match self.failure {
            Some(error) => Err(error),
            None if is_buffered => Ok(self.flushed),
            None => write_all(&self.file, head.as_bytes(), self.start).map(|()| self.flushed),
        }
    }
}
