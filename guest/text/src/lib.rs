//! Pure functions over bytes. Nothing here touches a file.

mod align;
pub mod anchors;
pub mod diff;
pub mod difference;
pub mod dotenv;
pub mod flat_json;
pub mod hunks;
pub mod image;
pub mod labels;
mod last_starts;
pub mod lines;
pub mod matching;
pub mod nearest;
pub mod notebook;
pub mod outline;
pub mod page;
pub mod patch;
pub mod placeholder;
mod places;
mod printable;
pub mod secret;
pub mod series;
mod shortlist;
pub mod sieve;
pub mod splice;

use wide::u8x32;

pub use printable::{printable, printable_lines};

use unicode_normalization::char::decompose_canonical;

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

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
    // Written out, since the compiler leaves a loop here, and wasmtime looks at the clock in each turn of one.
    let is_same = |&(a, b): &(&[u8; 128], &[u8; 128])| {
        let part = |n: usize| u8x32::from_array(a.as_chunks().0[n]) ^ u8x32::from_array(b.as_chunks().0[n]);
        part(0) | part(1) | part(2) | part(3) == u8x32::splat(0)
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

/// A name as a filesystem that ignores case and Unicode form sees it.
pub fn fold_name(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    // `nfd()` would link the compatibility tables too.
    name.chars().for_each(|c| decompose_canonical(c, |part| folded.extend(part.to_lowercase())));
    folded
}

/// `1 line`, `2 lines`.
pub fn plural(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
