//! Pure functions over bytes. Nothing here touches a file.

mod align;
pub mod anchors;
pub mod difference;
pub mod hunks;
pub mod image;
pub mod lines;
pub mod matching;
pub mod nearest;
pub mod notebook;
pub mod page;
pub mod patch;
mod printable;
pub mod secret;
pub mod splice;

use memchr::memchr;

pub use printable::{printable, printable_lines};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// How much of a file's start decides its [`Encoding`].
pub const HEAD_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Or anything else without NULs, which is shown as far as it is UTF-8.
    Utf8,
    Utf16,
    Binary,
}

pub fn encoding(head: &[u8]) -> Encoding {
    match head {
        // UTF-32 begins like UTF-16.
        [0xFF, 0xFE, 0, 0, ..] => Encoding::Binary,
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Encoding::Utf16,
        _ if memchr(0, &head[..head.len().min(HEAD_BYTES)]).is_some() => Encoding::Binary,
        _ => Encoding::Utf8,
    }
}

/// Why a file cannot be edited as text.
#[derive(Clone, Copy, Debug)]
pub enum Unfit {
    Utf16,
    Nul { line: usize },
    NotUtf8 { line: usize },
}

pub fn check_editable(bytes: &[u8]) -> Result<(), Unfit> {
    if encoding(bytes) == Encoding::Utf16 {
        return Err(Unfit::Utf16);
    }
    if let Some(at) = memchr(0, bytes) {
        return Err(Unfit::Nul { line: lines::number_at(bytes, at) });
    }
    match simdutf8::compat::from_utf8(bytes) {
        Ok(_) => Ok(()),
        Err(error) => Err(Unfit::NotUtf8 { line: lines::number_at(bytes, error.valid_up_to()) }),
    }
}

/// Where the text begins: after the BOM, if there is one.
pub fn start(bytes: &[u8]) -> usize {
    if bytes.starts_with(BOM) { BOM.len() } else { 0 }
}

/// At most `width` characters of a line, from a little before byte `at`, with `…` where it is cut.
pub fn excerpt(line: &[u8], at: usize, width: usize) -> String {
    // No character is longer than four bytes, so this much holds the excerpt.
    let reach = 4 * (width + 1);
    let mut at = at.min(line.len());
    while at > 0 && line.get(at).is_some_and(|&byte| is_continuation(byte)) {
        at -= 1;
    }
    let before = String::from_utf8_lossy(&line[at.saturating_sub(reach)..at]);
    let after = String::from_utf8_lossy(&line[at..line.len().min(at + reach)]);
    let (have_before, have_after) = (before.chars().count(), after.chars().count());
    let keep_before = have_before.min((width / 3).max(width.saturating_sub(have_after)));
    let keep_after = have_after.min(width - keep_before);
    let cut = |is_cut: bool| is_cut.then_some('…').into_iter();
    cut(keep_before < have_before)
        .chain(before.chars().skip(have_before - keep_before))
        .chain(after.chars().take(keep_after))
        .chain(cut(keep_after < have_after))
        .collect()
}

/// How many bytes two texts share at their start. In WebAssembly, `==` compares one byte at a time.
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let words =
        |block: &[u8; 128]| std::array::from_fn::<_, 16, _>(|word| u64::from_le_bytes(block.as_chunks().0[word]));
    let is_same = |&(a, b): &(&[u8; 128], &[u8; 128])| {
        words(a).iter().zip(words(b)).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
    };
    let blocks = 128 * a.as_chunks().0.iter().zip(b.as_chunks().0).take_while(is_same).count();
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// The start of a caller's text, made fit to quote.
pub fn clip(text: &str, width: usize) -> String {
    printable(&excerpt(text.as_bytes(), 0, width))
}

/// `1 line`, `2 lines`.
pub fn plural(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
