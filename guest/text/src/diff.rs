//! What differs between two versions of a file.

use std::fmt::Write;

use memchr::{memchr_iter, memrchr_iter};
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use crate::{common_prefix, printable};

/// The longest text to compare by lines, which can take time that grows with its square.
pub const MOST_BYTES: usize = 500_000;
const CONTEXT_LINES: usize = 3;
const CONTEXT_BYTES: usize = 1000;

/// How many bytes two versions share at their start and at their end, less the lines that a diff shows for context.
pub fn shared_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    let head = common_prefix(old, new);
    let end = old.len() - common_suffix(&old[head..], &new[head..]);
    let (from, to) = (head.saturating_sub(CONTEXT_BYTES), old.len().min(end + CONTEXT_BYTES));
    let head = memrchr_iter(b'\n', &old[from..head]).nth(CONTEXT_LINES).map_or(from, |at| from + at + 1);
    let end = memchr_iter(b'\n', &old[end..to]).nth(CONTEXT_LINES).map_or(to, |at| end + at + 1);
    (head, old.len() - end)
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 4096;
    let is_same = |(a, b): &(&[u8], &[u8])| common_prefix(a, b) == BLOCK;
    let blocks = BLOCK * a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(is_same).count();
    blocks + a.iter().rev().skip(blocks).zip(b.iter().rev().skip(blocks)).take_while(|(a, b)| a == b).count()
}

/// The hunks of a unified diff, fit for a terminal, of two texts that follow `skipped` lines.
pub fn unified(old: &[u8], new: &[u8], skipped: usize) -> String {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n')));
    let mut text = String::new();
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
        let range =
            |start: usize, end: usize| format!("{},{}", skipped + start + usize::from(end > start), end - start);
        let (from, to) = (
            range(first.old_range().start, last.old_range().end),
            range(first.new_range().start, last.new_range().end),
        );
        let _ = writeln!(text, "@@ -{from} +{to} @@");
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            let line = String::from_utf8_lossy(change.value());
            let _ = match line.strip_suffix('\n') {
                Some(line) => writeln!(text, "{sign}{}", printable(line)),
                None => writeln!(text, "{sign}{}\n\\ No newline at end of file", printable(&line)),
            };
        }
    }
    text
}
