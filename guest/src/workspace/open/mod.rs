//! What may be read or changed, and how it is shown: encodings, secrets, and what the model has seen.

mod decoding;
mod document;
mod encoding;
pub(super) mod overwrite;
pub(super) mod stamps;

pub use decoding::{Decoding, Form, Source};
pub use document::Document;

use super::{Place, Reader, Status, Workspace};
use crate::refusal::Refusal;
use stamps::Stamp;

/// A regular file, open to be read.
pub struct Opened {
    pub place: Place,
    pub status: Status,
    /// It is over the limit for a change, so its size and time stand in for its hash.
    pub is_large: bool,
    pub source: Source,
}

impl Workspace {
    pub fn open(&mut self, path: &str, encoding: Option<&str>) -> Result<Opened, Refusal> {
        let (decoding, found) = (self.decoding(encoding)?, self.resolve(path)?);
        if found.status.is_none() {
            self.stamps.forget(&found.place);
        }
        let status = found.file(self)?;
        let is_large = status.size > self.max_file_bytes as u64;
        let reader = Reader::open(&found.place).map_err(|error| found.place.failed(error))?;
        let source = decoding.source(if is_large { reader } else { reader.hashed() }, &[path, found.place.name()]);
        Ok(Opened { place: found.place, status, is_large, source })
    }

    /// Records that the model knows the file as it now is, and so may overwrite it.
    pub fn mark_seen(&mut self, file: &mut Opened) -> Result<(), Refusal> {
        let hash = file.source.reader.finish_hash().map_err(|error| file.place.unreadable(error))?;
        self.stamps.note(&file.place, hash.map_or(Stamp::of_large(file.status), Stamp::Hash));
        Ok(())
    }
}
