//! What tells apart the places where a text matches.

use std::collections::BTreeMap;

use memchr::{memchr_iter, memrchr_iter};

use super::{excerpt, lines, outline};

/// How far from a match to look for its definition, and for a line that differs.
const MOST_ABOVE: usize = 200;
const MOST_APART: usize = 30;
const REACH_BYTES: usize = 16_384;
/// A line this near comes with those between, so that they can be copied as context.
const NEAR: usize = 3;
const WIDTH: usize = 160;
const MOST_BYTES: usize = 4000;

struct Line<'a> {
    number: usize,
    bytes: &'a [u8],
    /// The byte to keep in view if the line is cut.
    focus: usize,
}

/// The match's first line and those above it, and its last line and those below, the nearest first.
struct Place<'a>([Vec<Line<'a>>; 2]);

/// For each match of `length` bytes, given by its line and byte: the definition that it lies in, and the
/// nearest line that no other has at the same distance. Nothing is shown of a match without either.
pub fn tell_apart(text: &[u8], starts: &[(usize, usize)], length: usize) -> Vec<(usize, String)> {
    let places: Vec<Place> = starts.iter().map(|&(line, at)| Place::of(text, line, at, length)).collect();
    let (mut shown, mut bytes) = (BTreeMap::new(), 0);
    for (index, place) in places.iter().enumerate() {
        let is_telling = |&(side, distance): &(usize, usize)| {
            let Some(line) = place.0[side].get(distance) else { return false };
            let others = places.iter().enumerate().filter(|&(other, _)| other != index);
            let mut others = others.filter_map(|(_, other)| other.0[side].get(distance)).peekable();
            !line.bytes.trim_ascii().is_empty()
                && others.peek().is_some()
                && others.all(|other| other.bytes != line.bytes)
        };
        let telling = (0..=MOST_APART).flat_map(|distance| [(0, distance), (1, distance)]).find(is_telling);
        let context = telling
            .map_or(&[][..], |(side, distance)| &place.0[side][if distance <= NEAR { 0 } else { distance }..=distance]);
        let mut lines: Vec<&Line> = context.iter().chain(place.definition()).collect();
        lines.extend(place.0[0].first().filter(|_| !lines.is_empty()));
        let lines: Vec<_> = lines.iter().map(|line| (line.number, excerpt(line.bytes, line.focus, WIDTH))).collect();
        bytes += lines.iter().map(|line| line.1.len()).sum::<usize>();
        shown.extend(lines.into_iter().filter(|_| bytes <= MOST_BYTES));
    }
    shown.into_iter().collect()
}

impl<'a> Place<'a> {
    fn of(text: &'a [u8], line: usize, at: usize, length: usize) -> Place<'a> {
        let from = at.saturating_sub(REACH_BYTES);
        let near = &text[from..text.len().min(at + length + REACH_BYTES)];
        let (first, last) = (at - from, at - from + length - 1);
        let holding = |(number, at): (usize, usize)| {
            let start = lines::start_at(near, at);
            let bytes = lines::without_ending(&near[start..near.len().min(lines::end_at(near, at) + 1)]);
            Line { number, bytes, focus: if at == first { at - start } else { 0 } }
        };
        // The farthest line above may be only the tail of one.
        let whole = lines::breaks(&near[..first]).saturating_sub(usize::from(from > 0));
        let above = [first].into_iter().chain(memrchr_iter(b'\n', &near[..first]).take(whole.min(MOST_ABOVE)));
        let below = memchr_iter(b'\n', &near[last..near.len() - 1]).map(|end| last + end + 1).take(MOST_APART);
        let last_line = line + lines::breaks(&near[first..last]);
        Place([
            (1..=line).rev().zip(above).map(holding).collect(),
            (last_line..).zip([last].into_iter().chain(below)).map(holding).collect(),
        ])
    }

    /// The nearest line above that encloses the match by its indentation, and is not a statement's.
    fn definition(&self) -> Option<&Line<'a>> {
        let mut depth = usize::MAX;
        let is_outer = |line: &&Line| {
            let (code, inner) = (line.bytes.trim_ascii_start(), depth);
            if code.first().is_some_and(|first| first.is_ascii_alphabetic() || depth == usize::MAX) {
                depth = depth.min(line.bytes.len() - code.len());
            }
            depth < inner
        };
        self.0[0].iter().filter(is_outer).skip(1).find(|line| !outline::is_statement(line.bytes.trim_ascii_start()))
    }
}
