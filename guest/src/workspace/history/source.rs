//! Bytes on their way into history or out of it, which need not fit in memory.

use std::borrow::Cow;
use std::rc::Rc;

use xxhash_rust::xxh3::Xxh3Default;

use super::section::{CHUNK_BYTES, read_range};
use super::shelf;
use crate::change::{At, Part, Why};
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags};
use crate::workspace::Place;

pub type Take<'a> = &'a mut dyn FnMut(&[u8]);

pub enum Source<'a> {
    Memory(&'a [u8]),
    /// A part at an offset of one of history's files. It is checked as it is read.
    Copy(Rc<Descriptor>, u64, Part),
    /// A whole file, and its size.
    File(Place, u64),
    /// The same, if nothing ever changes it, so that a link will keep it.
    Fixed(Place, u64),
    /// A part of which there is no copy.
    Known(Part),
}

impl Source<'_> {
    /// A part that is listed in one of history's files.
    pub fn of(part: Part, file: Option<(&Place, &Rc<Descriptor>)>) -> Source<'static> {
        match (part.at, file) {
            (At::Offset(at), Some((_, file))) => Source::Copy(Rc::clone(file), at, part),
            (At::Link(number), Some((place, _))) => Source::Fixed(shelf::link(place, number), part.size),
            _ => Source::Known(part),
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Source::Memory(bytes) => bytes.len() as u64,
            Source::Copy(.., part) | Source::Known(part) => part.size,
            Source::File(_, size) | Source::Fixed(_, size) => *size,
        }
    }

    /// Passes the bytes to `take`. After an error, what it took is of no use.
    pub fn pour(&self, take: Take) -> Result<Part, Why> {
        let found = digest(take, |take| self.read(0, self.size(), take));
        match self {
            Source::Copy(.., part) | Source::Known(part) => found.ok().filter(|found| found == part).ok_or(Why::Lost),
            _ => found,
        }
    }

    /// Their size and hash.
    pub fn measure(&self) -> Result<Part, Why> {
        match self {
            Source::Copy(.., part) | Source::Known(part) => Ok(Part { at: At::Nowhere, ..*part }),
            _ => self.pour(&mut |_| ()),
        }
    }

    pub fn load(&self) -> Result<Cow<'_, [u8]>, Why> {
        if let Source::Memory(bytes) = self {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.pour(&mut |chunk| bytes.extend_from_slice(chunk)).map(|_| bytes.into())
    }

    /// Some bytes from `offset` on, unchecked. None at the end.
    pub fn chunk(&self, offset: u64) -> Result<Vec<u8>, ErrorCode> {
        let (length, mut bytes) = (self.size().saturating_sub(offset).min(CHUNK_BYTES as u64), Vec::new());
        self.read(offset, length, &mut |chunk| bytes.extend_from_slice(chunk)).map(|()| bytes)
    }

    fn read(&self, offset: u64, length: u64, take: Take) -> Result<(), ErrorCode> {
        match self {
            _ if length == 0 => {}
            Source::Memory(bytes) => take(&bytes[offset as usize..][..length as usize]),
            Source::Copy(file, at, _) => read_range(file, at + offset, length, take)?,
            Source::File(place, _) | Source::Fixed(place, _) => read_range(&open(place)?, offset, length, take)?,
            Source::Known(_) => return Err(ErrorCode::NoEntry),
        }
        Ok(())
    }
}

/// The size and hash of what `read` gives, which also goes to `take`.
pub fn digest(take: Take, read: impl FnOnce(Take) -> Result<(), ErrorCode>) -> Result<Part, Why> {
    let (mut hasher, mut size) = (Xxh3Default::new(), 0);
    let read = read(&mut |chunk| {
        hasher.update(chunk);
        size += chunk.len() as u64;
        take(chunk);
    });
    read.map(|()| Part { size, hash: hasher.digest(), at: At::Nowhere }).map_err(|_| Why::Unreadable)
}

pub fn open(place: &Place) -> Result<Descriptor, ErrorCode> {
    place.open(OpenFlags::empty(), DescriptorFlags::READ)
}
