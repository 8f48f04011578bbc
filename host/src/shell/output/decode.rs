//! Turns bytes into text as they arrive, however the reads split them.

use std::borrow::Cow;

#[derive(Default)]
pub struct Decoder {
    /// The first bytes of a character whose rest is still to come.
    partial: Vec<u8>,
}

impl Decoder {
    pub fn decode<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, str> {
        if let (true, Ok(text)) = (self.partial.is_empty(), str::from_utf8(bytes)) {
            return text.into();
        }
        let mut bytes = [&self.partial, bytes].concat();
        let last = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let unfinished = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
        self.partial = bytes.split_off(bytes.len() - if unfinished { last.len() } else { 0 });
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    /// Gives up on a character that was left unfinished.
    pub fn finish(&mut self) -> &'static str {
        if std::mem::take(&mut self.partial).is_empty() { "" } else { "\u{fffd}" }
    }
}
