//! Knows images by their content, and whether a model provider would take one.

use memchr::memmem;

/// Providers take no more in a conversation with many images, and the second with few.
pub const BEST_SIDE: usize = 2000;
pub const MOST_SIDE: usize = 8000;
/// The most bytes whose base64 fits in 5 MiB.
pub const MOST_BYTES: usize = 5 * 1024 * 1024 / 4 * 3;
/// The largest image that is scaled down.
pub const MOST_PIXELS_TO_SCALE: u64 = 50_000_000;
pub const MOST_BYTES_TO_SCALE: usize = 50_000_000;

#[derive(Debug)]
pub enum Flaw {
    TooLargeToScale,
    /// No provider would take it, and the host has no codecs or they failed.
    NotScaled {
        width: usize,
        height: usize,
    },
    Damaged,
}

pub fn mime_type(head: &[u8]) -> Option<&'static str> {
    // Prose can begin with the other signatures, but holds no control bytes.
    let is_prose = || head.iter().take(32).all(|&byte| byte >= b' ' || byte.is_ascii_whitespace());
    match head {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if !is_prose() => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] if !is_prose() => Some("image/webp"),
        _ => None,
    }
}

/// The width and height of an image that has a [`mime_type`].
pub fn check(bytes: &[u8]) -> Result<(usize, usize), Flaw> {
    let imagesize::ImageSize { width, height } = imagesize::blob_size(bytes).map_err(|_| Flaw::Damaged)?;
    let end = match bytes {
        [0x89, ..] => memmem::rfind(bytes, b"\0\0\0\0IEND\xAE\x42\x60\x82"),
        [0xFF, ..] => jpeg_end(bytes),
        [b'G', ..] => gif_end(bytes),
        [_, _, _, _, a, b, c, d, rest @ ..] => rest.len().checked_sub(u32::from_le_bytes([*a, *b, *c, *d]) as usize),
        _ => None,
    };
    if end.is_some() && width.min(height) > 0 { Ok((width, height)) } else { Err(Flaw::Damaged) }
}

/// Steps over the header segments first: a thumbnail among them has an end marker of its own.
fn jpeg_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        match *bytes.get(at..)? {
            [0xFF, 0xDA, ..] => return memmem::find(&bytes[at..], b"\xFF\xD9"),
            [0xFF, 0xFF, ..] => at += 1,
            [0xFF, _, high, low, ..] => at += 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => return None,
        }
    }
}

fn gif_end(bytes: &[u8]) -> Option<usize> {
    let palette = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6usize << (flags & 7) };
    let mut at = 13 + palette(*bytes.get(10)?);
    loop {
        at += match bytes.get(at)? {
            b';' => return Some(at),
            b'!' => 2,
            b',' => 11 + palette(*bytes.get(at + 9)?),
            _ => return None,
        };
        while *bytes.get(at)? > 0 {
            at += 1 + usize::from(bytes[at]);
        }
        at += 1;
    }
}
