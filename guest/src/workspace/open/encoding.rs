//! From text back to a file's bytes.

use encoding_rs::{Encoding, UTF_16LE};

use super::decoding::is_utf16;
use crate::refusal::PathProblem;
use crate::text::splice::Splice;

pub fn encode(text: &str, encoding: &'static Encoding) -> Result<Vec<u8>, PathProblem> {
    // encoding_rs only reads UTF-16.
    if is_utf16(encoding) {
        return Ok(text
            .encode_utf16()
            .flat_map(if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes })
            .collect());
    }
    // Some characters would be stored as a lookalike, and the others as an HTML reference.
    let exactly = |text: &str| {
        Some(encoding.encode(text).0.into_owned()).filter(|bytes| reads_as(bytes, encoding, text.as_bytes()))
    };
    exactly(text).ok_or_else(|| match text.chars().find(|c| !c.is_ascii() && exactly(&c.to_string()).is_none()) {
        Some(character) => PathProblem::Unencodable { character, encoding: encoding.name() },
        None => PathProblem::Inexact { encoding: encoding.name() },
    })
}

pub fn reads_as(bytes: &[u8], encoding: &'static Encoding, text: &[u8]) -> bool {
    encoding
        .decode_without_bom_handling_and_without_replacement(bytes)
        .is_some_and(|decoded| decoded.as_bytes() == text)
}

/// Makes splices of the decoded text in the bytes themselves. Encoding the whole text again could change other
/// bytes, since some characters have two codes.
pub fn splice(bytes: &[u8], encoding: &'static Encoding, splices: &[Splice]) -> Result<Vec<u8>, PathProblem> {
    const MOST_AT_ONCE: usize = 4096;
    let (mut decoder, mut scratch) = (encoding.new_decoder_without_bom_handling(), [0; 3 * MOST_AT_ONCE + 16]);
    let (mut read, mut decoded) = (0, 0);
    let mut in_bytes = |at: usize| {
        while decoded < at && read < bytes.len() {
            // A byte gives at most three of UTF-8, so this does not pass `at`.
            let step = ((at - decoded).saturating_sub(8) / 3).clamp(1, MOST_AT_ONCE).min(bytes.len() - read);
            let (_, taken, given, _) = decoder.decode_to_utf8(&bytes[read..read + step], &mut scratch, false);
            (read, decoded) = (read + taken, decoded + given);
        }
        read
    };
    let (mut result, mut kept) = (Vec::with_capacity(bytes.len()), 0);
    for Splice { range, text } in splices {
        result.extend_from_slice(&bytes[kept..in_bytes(range.start)]);
        result.extend(encode(text, encoding)?);
        kept = in_bytes(range.end);
    }
    result.extend_from_slice(&bytes[kept..]);
    Ok(result)
}
