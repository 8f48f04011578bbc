//! The rules for putting a whole new text in a file.

use encoding_rs::{Encoding, UTF_8};

use super::decoding::is_utf16;
use super::encoding::encode;
use super::{Decoding, Form};
use crate::note::Note;
use crate::refusal::PathProblem;
use crate::text::matching::hidden_crs;
use crate::text::{self, clip, lines, placeholder};

pub struct Written {
    pub path: String,
    pub bytes: u64,
    pub lines: u64,
    /// Absent for a new file.
    pub old: Option<Replaced>,
}

#[derive(Clone, Copy)]
pub struct Replaced {
    /// Absent if it was binary, or over the limit.
    pub lines: Option<u64>,
}

/// What a file holds before it is overwritten.
pub struct Old<'a> {
    /// Only the start, unless it is whole.
    pub bytes: &'a [u8],
    pub is_whole: bool,
    /// Whether all of it is UTF-8.
    pub is_utf8: bool,
}

/// The bytes to store, the result, and what to say of it once it is saved.
pub fn overwrite(
    path: String,
    old: Option<Old>,
    content: String,
    decoding: Decoding,
) -> Result<(Vec<u8>, Written, Vec<Note>), PathProblem> {
    let before = old.as_ref().map_or(&[][..], |old| old.bytes);
    let (encoding, had_bom) = (decoding.encoding(before), Encoding::for_bom(before).is_some());
    let (count, mut notes) = (lines::count(content.as_bytes()) as u64, Vec::new());
    let mut replaced = old.as_ref().map(|_| Replaced { lines: None });
    if let Some(old) = old.filter(|_| decoding.form(before) != Form::Binary) {
        let text = decoding.decoded(before);
        let lines = old.is_whole.then(|| lines::count(&text[text::start(&text)..]) as u64);
        check(&old, &text, &content, decoding, lines.is_none_or(|lines| 2 * count < lines))?;
        let has_crlf = |text| hidden_crs(text).next().is_some();
        if has_crlf(&text) && !has_crlf(content.as_bytes()) {
            notes.push(Note::LostCrlf { path: path.clone() });
        }
        if had_bom && encoding == UTF_8 && !content.starts_with('\u{FEFF}') {
            notes.push(Note::LostBom { path: path.clone() });
        }
        replaced = Some(Replaced { lines });
    }
    if had_bom && encoding != decoding.named.unwrap_or(UTF_8) {
        notes.push(Note::KeptEncoding { path: path.clone(), encoding: encoding.name() });
    }
    // Without a BOM, UTF-16 would next be taken for binary.
    let needs_bom = is_utf16(encoding) && (had_bom || before.is_empty()) && !content.starts_with('\u{FEFF}');
    let bytes = match encoding == UTF_8 {
        true => content.into_bytes(),
        false => encode(&[if needs_bom { "\u{FEFF}" } else { "" }, &content].concat(), encoding)?,
    };
    let written = Written { path, bytes: bytes.len() as u64, lines: count, old: replaced };
    Ok((bytes, written, notes))
}

fn check(old: &Old, text: &[u8], content: &str, decoding: Decoding, loses_most: bool) -> Result<(), PathProblem> {
    let encoding = decoding.encoding(old.bytes);
    if decoding.finds_secrets(old.bytes) {
        return Err(PathProblem::Secrets);
    }
    let is_valid = if encoding == UTF_8 { old.is_utf8 } else { !encoding.decode_without_bom_handling(old.bytes).1 };
    if !is_valid && encoding == UTF_8 && decoding.named.is_none() {
        return Err(PathProblem::Undecodable { line: None, encoding: encoding.name() });
    }
    // The model is writing back what `read` showed for bytes that it could not decode.
    if !is_valid && content.contains('\u{FFFD}') {
        return Err(PathProblem::Lossy);
    }
    match loses_most.then(|| placeholder::find(content, text)).flatten() {
        Some(line) => Err(PathProblem::Placeholder(clip(line, 100))),
        None => Ok(()),
    }
}
