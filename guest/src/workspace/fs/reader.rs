//! Reads a file as a stream.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Place, Status};
use crate::refusal::Refusal;
use crate::text;
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags};

const CHUNK_BYTES: u64 = 128 << 10;

pub struct Reader {
    file: Descriptor,
    chunk: Vec<u8>,
    /// How much of the chunk has been consumed.
    used: usize,
    /// The file position after the chunk.
    offset: u64,
    ended: bool,
    /// With the position that it has reached, which is absent once that is the end.
    hasher: Option<(Box<Xxh3Default>, Option<u64>)>,
}

impl Reader {
    pub fn open(place: &Place) -> Result<Reader, ErrorCode> {
        place.open(OpenFlags::empty(), DescriptorFlags::READ).map(Reader::new)
    }

    /// For a file that was seen some time ago. A host that is given a plain name does not wait if it is now a FIFO.
    pub fn open_by_name(place: &Place) -> Result<Reader, ErrorCode> {
        Reader::open_in(&place.parent().open_folder()?, place.name())
    }

    pub(in crate::workspace) fn open_in(folder: &Descriptor, path: &str) -> Result<Reader, ErrorCode> {
        folder.open_at(PathFlags::empty(), path, OpenFlags::empty(), DescriptorFlags::READ).map(Reader::new)
    }

    pub(in crate::workspace) fn new(file: Descriptor) -> Reader {
        Reader { file, chunk: Vec::new(), used: 0, offset: 0, ended: false, hasher: None }
    }

    /// Hashes the file as it is read, for [`Reader::finish_hash`].
    pub fn hashed(self) -> Reader {
        Reader { hasher: Some((Box::default(), Some(0))), ..self }
    }

    /// The hash of the whole file, reading what has not been read of it.
    pub fn finish_hash(&mut self) -> io::Result<Option<u64>> {
        if let Some((_, Some(hashed))) = self.hasher {
            self.seek(hashed);
            io::copy(self, &mut io::sink())?;
        }
        Ok(self.hasher.take().map(|(hasher, _)| hasher.digest()))
    }

    /// At least `length` bytes unless the file ends sooner, without consuming them.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        while self.chunk.len() - self.used < length && !self.ended {
            let (chunk, ended) = self.file.read(CHUNK_BYTES, self.offset).map_err(io::Error::other)?;
            self.ended = ended || chunk.is_empty();
            let start = self.offset;
            self.offset += chunk.len() as u64;
            if let Some((hasher, hashed)) = self.hasher.as_mut().filter(|(_, hashed)| *hashed == Some(start)) {
                hasher.update(&chunk);
                *hashed = (!self.ended).then_some(self.offset);
            }
            if !chunk.is_empty() {
                let unread = &self.chunk[self.used..];
                self.chunk = if unread.is_empty() { chunk } else { [unread, &chunk].concat() };
                self.used = 0;
            }
        }
        Ok(&self.chunk[self.used..])
    }

    /// Whether [`Reader::peek`] has given all that is left.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// How far into the file it has read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn status(&self) -> Result<Status, ErrorCode> {
        self.file.stat().map(Status::from)
    }

    /// These bytes and no others, wherever the reader stands.
    pub fn range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let start = range.start + bytes.len() as u64
            && start < range.end
        {
            match self.file.read(range.end - start, start).map_err(io::Error::other)?.0 {
                chunk if chunk.is_empty() => break,
                chunk if chunk.len() as u64 == range.end - range.start => return Ok(chunk),
                chunk => {
                    bytes.reserve_exact((range.end - start) as usize);
                    bytes.extend(chunk);
                }
            }
        }
        Ok(bytes)
    }

    /// Up to `most` bytes, of a file whose size is about `size`.
    pub fn take_bytes(&mut self, size: u64, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(size.min(most as u64) as usize);
        loop {
            let chunk = self.fill_buf()?;
            let length = chunk.len().min(most - bytes.len());
            if length == 0 {
                return Ok(bytes);
            }
            bytes.extend_from_slice(&chunk[..length]);
            self.consume(length);
        }
    }

    /// Whether the rest of the file is exactly `expected`.
    pub(in crate::workspace) fn holds(&mut self, mut expected: &[u8]) -> io::Result<bool> {
        loop {
            let chunk = self.fill_buf()?;
            let length = chunk.len();
            if length == 0 || text::common_prefix(expected, chunk) < length {
                return Ok(length == 0 && expected.is_empty());
            }
            expected = &expected[length..];
            self.consume(length);
        }
    }

    pub fn is_utf8(&mut self) -> io::Result<bool> {
        loop {
            // Four bytes hold any character, so one that a chunk cut short is whole next time.
            let chunk = self.peek(4)?;
            let valid = simdutf8::compat::from_utf8(chunk).map_or_else(|error| error.valid_up_to(), str::len);
            if valid == 0 {
                return Ok(chunk.is_empty());
            }
            self.consume(valid);
        }
    }

    pub fn seek(&mut self, position: u64) {
        match self.offset.checked_sub(position).filter(|&back| back <= self.chunk.len() as u64) {
            Some(back) => self.used = self.chunk.len() - back as usize,
            None => (self.chunk, self.used, self.offset, self.ended) = (Vec::new(), 0, position, false),
        }
    }
}

impl BufRead for Reader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    fn consume(&mut self, length: usize) {
        self.used += length;
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl Place {
    /// The refusal for a [`Reader`] that failed.
    pub fn unreadable(&self, error: io::Error) -> Refusal {
        self.failed(error.downcast().unwrap_or(ErrorCode::Io))
    }
}
