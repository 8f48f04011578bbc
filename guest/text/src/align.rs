//! Finds the stretch of a file that comes closest to a text that does not match.
//!
//! Both are cut into units, without the spacing and case that models get wrong. The likely parts of the
//! file are then aligned with the wanted units as Smith and Waterman do: a unit that agrees gains by
//! its length, and a gap costs little, so that lines which were dropped or added do not end a stretch.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::{lines, shortlist};

/// The rest of a longer text is placed by counting its lines.
const MOST_UNITS: usize = 1000;
const MOST_UNITS_OF_A_PART: usize = 20_000;
const GAP: u64 = 6;
/// How much longer than the wanted text's first or last line the file's may be, and still count whole.
const SLACK: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Grain {
    Characters,
    Words,
    Lines,
}

struct Unit {
    range: Range<usize>,
    key: u64,
    /// Also of its case, and of the blanks before it.
    exact_key: u64,
    begins_line: bool,
}

/// Where the first and the last units that agree lie, in each text.
struct Alignment {
    score: u64,
    text: Range<usize>,
    wanted: Range<usize>,
}

pub fn closest(text: &str, wanted: &str) -> Option<Range<usize>> {
    let grain = match wanted.len() {
        ..=64 => Grain::Characters,
        3000.. if lines::breaks(wanted.as_bytes()) >= 40 => Grain::Lines,
        _ => Grain::Words,
    };
    let sought: Vec<Unit> = units(wanted, 0..wanted.len(), grain).take(MOST_UNITS).collect();
    let sample = &wanted.as_bytes()[..wanted.len().min(sought.last()?.range.end + 1)];
    let mut parts = shortlist::likely_parts(text.as_bytes(), sample);
    // One wrong letter can leave a very short text no gram to be found by.
    parts.extend((parts.is_empty() && wanted.len() <= 16).then_some(0..text.len()));
    // The cost of each grows with the square of the units, and a long text has few good places.
    parts.truncate((400_000 / sought.len().pow(2)).max(2));

    let aligned = parts.into_iter().filter_map(|part| {
        let part = text.floor_char_boundary(part.start)..text.floor_char_boundary(part.end);
        align(&units(text, part, grain).take(MOST_UNITS_OF_A_PART).collect::<Vec<_>>(), &sought)
    });
    let best = aligned.min_by_key(|alignment| (!alignment.score, alignment.text.start))?;
    // Less than this agrees by chance.
    let percent = if grain == Grain::Characters && sought.len() > 4 { 40 } else { 25 };
    let perfect: u64 = sought.iter().map(|unit| gain(unit, unit)).sum();
    (100 * best.score >= percent * perfect).then(|| {
        let before = reach_back(&text[..best.text.start], &wanted[..best.wanted.start]);
        before..best.text.end + reach_on(&text[best.text.end..], &wanted[best.wanted.end..])
    })
}

fn units(text: &str, part: Range<usize>, grain: Grain) -> impl Iterator<Item = Unit> {
    let (mut at, mut folded) = (part.start, Vec::new());
    std::iter::from_fn(move || {
        let rest = text[at..part.end].trim_start();
        let (start, first) = (part.end - rest.len(), rest.chars().next()?);
        let length = match grain {
            Grain::Lines => rest[..lines::end_at(rest.as_bytes(), 0)].trim_end().len(),
            Grain::Words if first.is_ascii_alphanumeric() => rest.bytes().take_while(u8::is_ascii_alphanumeric).count(),
            _ => first.len_utf8(),
        };
        let line_start = text[at..start].rfind('\n').map(|last| at + last + 1).or((at == 0).then_some(0));
        let exact_key = xxh3_64(&text.as_bytes()[line_start.unwrap_or(at)..start + length]);
        folded.clear();
        folded.extend(rest.bytes().take(length).map(|byte| byte.to_ascii_lowercase()));
        at = start + length;
        Some(Unit { range: start..at, key: xxh3_64(&folded), exact_key, begins_line: line_start.is_some() })
    })
}

/// Spacing and case only settle ties.
fn gain(found: &Unit, wanted: &Unit) -> u64 {
    let alike = u64::from(found.exact_key == wanted.exact_key) + u64::from(found.begins_line == wanted.begins_line);
    2 + 4 * wanted.range.len().min(40) as u64 + alike
}

fn align(found: &[Unit], wanted: &[Unit]) -> Option<Alignment> {
    // A path is one number, which `max` can compare: its score, then its first unit on each side.
    const POINT: u64 = 1 << 32;
    // For each found unit, the best paths so far that end by agreeing on it, and in a gap after it.
    let mut paths = vec![(0u64, 0u64); found.len()];
    let mut best = (0, 0, 0);
    for (row, sought) in wanted.iter().enumerate() {
        let (mut diagonal, mut left) = (0, 0u64);
        for (column, (unit, (agreeing, in_gap))) in found.iter().zip(&mut paths).enumerate() {
            let before = std::mem::replace(&mut diagonal, (*agreeing).max(*in_gap));
            *agreeing = 0;
            if unit.key == sought.key {
                let before = if before < POINT { (column << 16 | row) as u64 } else { before };
                *agreeing = before + POINT * gain(unit, sought);
                if *agreeing / POINT > best.0 / POINT {
                    best = (*agreeing, column, row);
                }
            }
            let skipping = left.saturating_sub(POINT * unit.range.len().min(40).div_ceil(4) as u64);
            *in_gap = skipping.max(*in_gap).max(agreeing.saturating_sub(POINT * GAP));
            left = *in_gap;
        }
    }
    let (path, column, row) = best;
    (path > 0).then(|| Alignment {
        score: path / POINT,
        text: found[(path >> 16) as u16 as usize].range.start..found[column].range.end,
        wanted: wanted[path as u16 as usize].range.start..wanted[row].range.end,
    })
}

/// Where in `text` the `head` would begin, if both ended together. Its first line may be a line's tail.
fn reach_back(text: &str, head: &str) -> usize {
    let first = head.split('\n').next().unwrap_or_default();
    let end = match lines::breaks(head.as_bytes()).checked_sub(1) {
        Some(back) => text.rmatch_indices('\n').nth(back).map_or(0, |(at, _)| at),
        None => text.len(),
    };
    let length = first.len() + if text[..end].ends_with(first) { 0 } else { SLACK };
    text.floor_char_boundary(end.saturating_sub(length)).max(lines::start_at(text.as_bytes(), end))
}

/// Where in `text` the `tail` would end, if both began together. Its last line may be a line's head.
fn reach_on(text: &str, tail: &str) -> usize {
    let last = tail.rsplit('\n').next().unwrap_or_default();
    let start = lines::skip(text.as_bytes(), 0, lines::breaks(tail.as_bytes()));
    let length = last.len() + if text[start..].starts_with(last) { 0 } else { SLACK };
    text.ceil_char_boundary(start + length).min(lines::end_at(text.as_bytes(), start))
}
