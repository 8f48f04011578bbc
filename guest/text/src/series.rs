//! Many replacements in one text, each on the result of those before, without a pass over the text for each.
//!
//! The text is kept in chunks of whole lines. One pass notes which chunks hold the longest lines of each old text,
//! and the ordinary matcher then looks only around those. For 300 edits of 8 MB this is some twenty times quicker.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::matching::{self, Replacement};
use super::{lines, splice};

const CHUNK_BYTES: usize = 1024;
const KEYS_EACH: usize = 2;
const KEY_BYTES: usize = 128;

pub struct Series<'a> {
    chunks: Vec<Vec<u8>>,
    bytes: usize,
    cap: usize,
    /// Each key's number in `finder` and `places`.
    keys: BTreeMap<&'a [u8], usize>,
    finder: AhoCorasick,
    /// The chunks that hold each key, and perhaps some that no longer do.
    places: Vec<BTreeSet<usize>>,
}

pub struct Replaced {
    pub count: u64,
    pub inside_words: u64,
}

/// Why a replacement was not made. The matcher can say more, given the whole text.
#[derive(Debug, PartialEq, Eq)]
pub enum Stop {
    Mismatch,
    TooLarge,
}

impl<'a> Series<'a> {
    /// `text` is valid UTF-8. Neither it nor any replacement holds a NUL, and it may not grow past `cap`.
    pub fn new(text: &[u8], old_texts: impl Iterator<Item = &'a str>, cap: usize) -> Series<'a> {
        let keys: BTreeSet<_> = old_texts.flat_map(keys).collect();
        let finder = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(&keys)
            .expect("the keys are few and short");
        let (places, count) = (vec![BTreeSet::new(); keys.len()], text.len() / CHUNK_BYTES + 1);
        let keys = keys.into_iter().zip(0..).collect();
        let mut series = Series { chunks: vec![Vec::new(); count], bytes: text.len(), cap, keys, finder, places };
        series.fill(0..count, text);
        series
    }

    pub fn text(&self) -> Vec<u8> {
        self.chunks.concat()
    }

    /// `request.old` is one of the old texts that it was made with.
    pub fn replace(&mut self, request: Replacement) -> Result<Replaced, Stop> {
        let windows = self.windows(request.old);
        // No match can cross a NUL, and one in front keeps a later U+FEFF from being taken for the BOM.
        let (mut excerpt, at_top) = (Vec::new(), windows.first().is_some_and(|window| window.start == 0));
        for window in &windows {
            excerpt.extend((window.start > 0).then_some(0));
            self.chunks[window.clone()].iter().for_each(|chunk| excerpt.extend_from_slice(chunk));
        }
        let (matches, mut count) = (matching::find(&excerpt, request).or(Err(Stop::Mismatch))?, 0);
        let room = (self.cap + excerpt.len()).saturating_sub(self.bytes);
        let result = splice::apply(&excerpt, matches.splices().inspect(|_| count += 1), room).ok_or(Stop::TooLarge)?;
        self.bytes = self.bytes + result.len() - excerpt.len();
        for (window, text) in windows.into_iter().zip(result.split(|&byte| byte == 0).skip(usize::from(!at_top))) {
            self.fill(window, text);
        }
        Ok(Replaced { count, inside_words: matches.inside_words() })
    }

    /// Runs of chunks, in order, that hold every match of `old` and a line or more on each side of it.
    fn windows(&self, old: &str) -> Vec<Range<usize>> {
        let Some(rarest) = keys(old).map(|key| &self.places[self.keys[key]]).min_by_key(|places| places.len()) else {
            return std::iter::once(0..self.chunks.len()).collect();
        };
        // Each LF of the old text may stand for a CRLF.
        let reach = 2 * old.len() + 4;
        let far_enough = |passed: &mut usize, chunk: &Vec<u8>| (*passed < reach).then(|| *passed += chunk.len());
        let mut windows: Vec<Range<usize>> = Vec::new();
        for &at in rarest {
            let start = at - self.chunks[..at].iter().rev().scan(0, far_enough).count();
            let end = at + 1 + self.chunks[at + 1..].iter().scan(0, far_enough).count();
            match windows.last_mut().filter(|last| last.end >= start) {
                Some(last) => last.end = end,
                None => windows.push(start..end),
            }
        }
        windows
    }

    /// Shares whole lines evenly among these chunks, and notes the keys in them.
    fn fill(&mut self, chunks: Range<usize>, mut text: &[u8]) {
        for at in chunks.clone() {
            let share = text.len().div_ceil(chunks.end - at);
            let chunk;
            (chunk, text) = text.split_at(lines::skip(text, share.saturating_sub(1), 1));
            if self.chunks[at] != chunk {
                for found in self.finder.find_overlapping_iter(chunk) {
                    self.places[found.pattern().as_usize()].insert(at);
                }
                self.chunks[at] = chunk.to_vec();
            }
        }
    }
}

/// Parts of an old text that any match holds within one line, whatever the file's line endings.
fn keys(old: &str) -> impl Iterator<Item = &[u8]> {
    let mut lines: Vec<_> = old.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.sort_by_key(|line| usize::MAX - line.len());
    lines.into_iter().take(KEYS_EACH).map(|line| &line.as_bytes()[..line.len().min(KEY_BYTES)])
}
