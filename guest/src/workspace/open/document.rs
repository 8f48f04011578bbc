//! A file that is fit to edit: its text as the model sees it, and the way from a new text back to bytes.

use encoding_rs::{Encoding, UTF_8};

use super::Decoding;
use super::encoding::{self, encode, reads_as};
use crate::refusal::PathProblem;
use crate::text::dotenv::{self, Hidden};
use crate::text::lines;
use crate::text::splice::{self, Splice};

/// It describes the file's bytes at one moment, and each method is given those.
pub struct Document {
    /// Which of the draft's files it is.
    pub index: usize,
    pub path: String,
    /// Absent for UTF-8.
    decoded: Option<(&'static Encoding, Vec<u8>)>,
    /// Absent unless it holds secrets.
    hidden: Option<Hidden>,
}

impl Document {
    /// `is_utf8` says that the bytes are known to be UTF-8 with no NUL, and is set once they are.
    pub(in crate::workspace) fn new(
        index: usize,
        path: String,
        bytes: &[u8],
        decoding: Decoding,
        is_utf8: &mut bool,
    ) -> Result<Document, PathProblem> {
        let (encoding, text) = (decoding.encoding(bytes), decoding.decoded(bytes));
        if !(*is_utf8 && encoding == UTF_8) {
            if let Some(at) = memchr::memchr(0, &text) {
                return Err(PathProblem::HasNul { line: lines::number_at(&text, at) });
            }
            let invalid = match encoding == UTF_8 {
                true => simdutf8::compat::from_utf8(bytes).err().map(|error| error.valid_up_to()),
                false => {
                    memchr::memmem::find(&text, "\u{FFFD}".as_bytes()).filter(|_| !reads_as(bytes, encoding, &text))
                }
            };
            if let Some(at) = invalid {
                return Err(PathProblem::Undecodable {
                    line: Some(lines::number_at(&text, at)),
                    encoding: encoding.name(),
                });
            }
            *is_utf8 = encoding == UTF_8;
        }
        let hidden = decoding.hides_secrets.then(|| dotenv::hide(&text)).filter(|hidden| !hidden.is_empty());
        Ok(Document { index, path, decoded: (encoding != UTF_8).then(|| (encoding, text.into_owned())), hidden })
    }

    /// Valid UTF-8, with any BOM.
    pub(in crate::workspace) fn text<'a>(&'a self, bytes: &'a [u8]) -> &'a [u8] {
        match (&self.hidden, &self.decoded) {
            (Some(Hidden { text, .. }), _) | (None, Some((_, text))) => text,
            (None, None) => bytes,
        }
    }

    /// The bytes after splices of the text.
    pub(in crate::workspace) fn spliced<'a>(
        &self,
        bytes: &[u8],
        splices: impl IntoIterator<Item = Splice<'a>>,
        cap: usize,
    ) -> Result<Vec<u8>, PathProblem> {
        let too_large = PathProblem::ResultTooLarge { cap };
        let (Some((encoding, text)), None) = (&self.decoded, &self.hidden) else {
            return self.replaced(bytes, splice::apply(self.text(bytes), splices, cap).ok_or(too_large)?);
        };
        let splices: Vec<_> = splices.into_iter().collect();
        let expected = splice::apply(text, splices.iter().cloned(), cap.saturating_mul(3)).ok_or(too_large)?;
        let result = encoding::splice(bytes, encoding, &splices)?;
        // In an encoding with shift states, new bytes can change how their neighbours read.
        if reads_as(&result, encoding, &expected) {
            Ok(result)
        } else {
            Err(PathProblem::Inexact { encoding: encoding.name() })
        }
    }

    /// The bytes for a whole new text.
    pub(in crate::workspace) fn replaced(&self, bytes: &[u8], mut text: Vec<u8>) -> Result<Vec<u8>, PathProblem> {
        if let Some(hidden) = &self.hidden {
            text = hidden.restore(&text).ok_or(PathProblem::Secrets)?;
        }
        let Some((encoding, old)) = &self.decoded else { return Ok(text) };
        if !encode(&String::from_utf8_lossy(old), encoding).is_ok_and(|again| again == bytes) {
            return Err(PathProblem::Inexact { encoding: encoding.name() });
        }
        encode(&String::from_utf8_lossy(&text), encoding)
    }
}
