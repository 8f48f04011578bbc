//! From a file's bytes to the text that a model is shown. Nothing is guessed: a BOM decides, then the caller's label.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::refusal::Refusal;
use crate::text::{self, clip, dotenv};
use crate::workspace::{Reader, Workspace};

/// How much of a file's start decides its [`Form`].
const HEAD_BYTES: usize = 8192;

/// How one call reads files.
#[derive(Clone, Copy)]
pub struct Decoding {
    pub named: Option<&'static Encoding>,
    pub(super) hides_secrets: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Binary,
    /// Its bytes after any BOM are its text, as far as they are UTF-8.
    Plain,
    /// It is in another encoding, or may hold secrets.
    Decoded,
}

/// A file, as text.
pub struct Source {
    pub reader: Reader,
    decoding: Decoding,
}

impl Workspace {
    pub fn decoding(&self, label: Option<&str>) -> Result<Decoding, Refusal> {
        let named = label.map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Refusal::UnknownEncoding(clip(label, 80)))
        });
        Ok(Decoding { named: named.transpose()?, hides_secrets: !self.show_secrets })
    }
}

impl Decoding {
    /// For the file with these paths or names, of which a link has two.
    pub fn of(self, paths: &[&str]) -> Decoding {
        Decoding { hides_secrets: self.hides_secrets && paths.iter().any(|path| dotenv::is_named(path)), ..self }
    }

    pub fn source(self, reader: Reader, paths: &[&str]) -> Source {
        Source { reader, decoding: self.of(paths) }
    }

    pub(super) fn encoding(self, head: &[u8]) -> &'static Encoding {
        Encoding::for_bom(head).map(|(encoding, _)| encoding).or(self.named).unwrap_or(UTF_8)
    }

    pub(super) fn form(self, head: &[u8]) -> Form {
        let encoding = self.encoding(head);
        // UTF-32 begins like UTF-16.
        let is_binary = match is_utf16(encoding) {
            true => head.starts_with(b"\xFF\xFE\0\0"),
            false => memchr::memchr(0, &head[..head.len().min(HEAD_BYTES)]).is_some(),
        };
        match (is_binary, encoding == UTF_8 && !self.hides_secrets) {
            (true, _) => Form::Binary,
            (false, true) => Form::Plain,
            (false, false) => Form::Decoded,
        }
    }

    /// The text with its secrets and any BOM. Bytes that are not UTF-8 stay, where that is the encoding.
    pub(super) fn decoded(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        match self.encoding(bytes) {
            encoding if encoding == UTF_8 => bytes.into(),
            encoding => encoding.decode_without_bom_handling(bytes).0.into_owned().into_bytes().into(),
        }
    }

    /// The text that a model may see, with any BOM.
    pub fn shown(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let text = self.decoded(bytes);
        if self.hides_secrets { dotenv::hide(&text).text.into() } else { text }
    }

    pub(in crate::workspace) fn finds_secrets(self, bytes: &[u8]) -> bool {
        self.hides_secrets && !dotenv::hide(&self.decoded(bytes)).is_empty()
    }
}

impl Source {
    pub fn head(&mut self) -> io::Result<&[u8]> {
        self.reader.seek(0);
        self.reader.peek(HEAD_BYTES)
    }

    pub fn form(&mut self) -> io::Result<Form> {
        let decoding = self.decoding;
        Ok(decoding.form(self.head()?))
    }

    /// The text without its BOM, from `position` in it.
    pub fn text(&mut self, position: u64) -> io::Result<Box<dyn BufRead + '_>> {
        let (decoding, head) = (self.decoding, self.head()?);
        let (encoding, start) = (decoding.encoding(head), text::start(head) as u64);
        let mut text: Box<dyn BufRead> = if decoding.hides_secrets {
            let bytes = self.reader.take_bytes(0, usize::MAX)?;
            let shown = decoding.shown(&bytes);
            Box::new(io::Cursor::new(shown[text::start(&shown)..].to_vec()))
        } else if encoding == UTF_8 {
            self.reader.seek(start + position);
            return Ok(Box::new(&mut self.reader));
        } else {
            let decoder =
                DecodeReaderBytesBuilder::new().encoding(Some(encoding)).strip_bom(true).build(&mut self.reader);
            Box::new(BufReader::new(decoder))
        };
        io::copy(&mut text.by_ref().take(position), &mut io::sink())?;
        Ok(text)
    }
}

pub(super) fn is_utf16(encoding: &Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}
