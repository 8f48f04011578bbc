//! How two nearly equal texts differ: in which lines, and in what at first.

use std::ops::Range;

use unicode_normalization::char::canonical_combining_class;

use super::{clip, common_prefix};

const BLANK: [char; 2] = [' ', '\t'];
const QUOTE_WIDTH: usize = 60;
/// Past this many lines from the first difference, all count as different.
const MOST_COMPARED: usize = 1000;

/// Runs of lines, by index, that stand in each other's place. One may be empty.
pub(super) struct Mismatch {
    pub found: Range<usize>,
    pub wanted: Range<usize>,
}

/// What is left around the longest common subsequence of the lines.
pub(super) fn mismatches(found: &[&str], wanted: &[&str]) -> Vec<Mismatch> {
    let head = found.iter().zip(wanted).take_while(|(a, b)| a == b).count();
    let tail = found[head..].iter().rev().zip(wanted[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (found, wanted) = (&found[head..found.len() - tail], &wanted[head..wanted.len() - tail]);
    let (rows, columns) = (found.len().min(MOST_COMPARED), wanted.len().min(MOST_COMPARED));
    let mut common = vec![vec![0u16; columns + 1]; rows + 1];
    for (row, column) in (0..rows).rev().flat_map(|row| (0..columns).rev().map(move |column| (row, column))) {
        let diagonal = common[row + 1][column + 1] + u16::from(found[row] == wanted[column]);
        common[row][column] = diagonal.max(common[row + 1][column]).max(common[row][column + 1]);
    }

    let (mut all, mut from, (mut row, mut column)) = (Vec::new(), (0, 0), (0, 0));
    let mut add = |from: (usize, usize), to: (usize, usize)| {
        let mismatch = Mismatch { found: head + from.0..head + to.0, wanted: head + from.1..head + to.1 };
        all.extend((from != to).then_some(mismatch));
    };
    while row < rows && column < columns {
        if found[row] == wanted[column] {
            add(from, (row, column));
            from = (row + 1, column + 1);
            (row, column) = from;
        } else if common[row + 1][column] >= common[row][column + 1] {
            row += 1;
        } else {
            column += 1;
        }
    }
    add(from, (found.len(), wanted.len()));
    all
}

#[derive(Debug)]
pub enum Difference {
    /// Whole lines that only the file has, or only the wanted text, and the first that is not blank.
    Lines {
        in_file: bool,
        count: usize,
        quote: Option<String>,
    },
    TrailingSpace {
        in_file: bool,
    },
    /// The spaces and tabs on each side.
    Blanks {
        is_indentation: bool,
        found: String,
        wanted: String,
    },
    /// Characters that cannot be seen or told apart, each with its combining marks.
    Characters {
        found: String,
        wanted: String,
    },
    /// A side with nothing there is empty, or a line break if its line has ended.
    Words {
        found: String,
        wanted: String,
    },
}

impl Difference {
    /// The first difference of a [`Mismatch`]'s lines, and its byte in the first of `found`.
    pub(super) fn first(found: &[&str], wanted: &[&str]) -> (usize, Difference) {
        let ([found_line, ..], [wanted_line, ..]) = (found, wanted) else {
            let extra = if found.is_empty() { wanted } else { found };
            let quote = extra.iter().map(|line| line.trim()).find(|line| !line.is_empty());
            let quote = quote.map(|line| clip(line, QUOTE_WIDTH));
            return (0, Difference::Lines { in_file: wanted.is_empty(), count: extra.len(), quote });
        };
        let at = found_line.floor_char_boundary(common_prefix(found_line.as_bytes(), wanted_line.as_bytes()));
        let (same, found, wanted) = (&found_line[..at], &found_line[at..], &wanted_line[at..]);
        let difference = if is_hard_to_see(found, wanted) || is_hard_to_see(wanted, found) {
            Difference::Characters { found: cluster(found), wanted: cluster(wanted) }
        } else {
            in_blanks(same, found, wanted).unwrap_or_else(|| in_words(same, found, wanted))
        };
        (at, difference)
    }
}

/// Whether `text` begins with an invisible character, an unusual sign, or a letter that may be a lookalike.
fn is_hard_to_see(text: &str, other: &str) -> bool {
    let (mut text, mut other) = (text.chars(), other.chars());
    match (text.next(), other.next(), text.next()) {
        (Some(c), ..) if c.is_ascii() => c.is_control() && c != '\t',
        (Some(c), ..) if !c.is_alphanumeric() => true,
        (Some(_), Some(against), next) => {
            let other_next = other.next();
            other_next.is_some_and(is_mark)
                || against.is_ascii_alphanumeric() && (next == other_next || next.is_none_or(|c| c.is_ascii()))
        }
        _ => false,
    }
}

fn is_mark(c: char) -> bool {
    canonical_combining_class(c) != 0
}

fn cluster(rest_of_line: &str) -> String {
    let marks = rest_of_line.chars().skip(1).take(3).take_while(|&c| is_mark(c));
    [rest_of_line.chars().next().unwrap_or('\n')].into_iter().chain(marks).collect()
}

/// `same` is what the two lines share before the rest of each.
fn in_blanks(same: &str, found: &str, wanted: &str) -> Option<Difference> {
    let before = same.trim_end_matches(BLANK);
    let (after, wanted_after) = (found.trim_start_matches(BLANK), wanted.trim_start_matches(BLANK));
    let blanks = |rest: &str, after: &str| [&same[before.len()..], &rest[..rest.len() - after.len()]].concat();
    let (found, wanted) = (blanks(found, after), blanks(wanted, wanted_after));
    if after.is_empty() && wanted_after.is_empty() && found.len() != wanted.len() {
        return Some(Difference::TrailingSpace { in_file: found.len() > wanted.len() });
    }
    let is_all = found != wanted && after.chars().take(3).eq(wanted_after.chars().take(3));
    is_all.then_some(Difference::Blanks { is_indentation: before.is_empty(), found, wanted })
}

/// From the first word that differs to the last.
fn in_words(same: &str, found: &str, wanted: &str) -> Difference {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let word = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take(QUOTE_WIDTH / 3).take_while(|&c| is_word(c)).map(char::len_utf8).sum()
    };
    let begun =
        if found.starts_with(is_word) || wanted.starts_with(is_word) { word(&mut same.chars().rev()) } else { 0 };
    let shared = found.chars().rev().zip(wanted.chars().rev()).take_while(|(a, b)| a == b);
    let shared: usize = shared.map(|(c, _)| c.len_utf8()).sum();
    let differing = |rest: &str| [&same[same.len() - begun..], &rest[..rest.len() - shared]].concat();
    let (ending, sides) = (&found[found.len() - shared..], [differing(found), differing(wanted)]);
    let unfinished = if sides.iter().any(|side| side.ends_with(is_word)) { word(&mut ending.chars()) } else { 0 };
    let [found, wanted] = sides.map(|side| match side + &ending[..unfinished] {
        words if words.is_empty() && ending.is_empty() => "\n".into(),
        words => clip(&words, QUOTE_WIDTH),
    });
    Difference::Words { found, wanted }
}
