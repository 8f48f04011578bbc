//! Explains a miss by the stretch that comes closest. This never picks an edit.

use std::ops::Range;

use memchr::memmem;

use super::difference::{self, Difference};
use super::{align, excerpt, lines};

const MOST_LINES: usize = 40;
const MOST_BYTES: usize = 4000;
const LINES_AROUND: usize = 2;
/// Beyond a first or last line that differs, the stretch may well go on.
const LINES_BEYOND_A_DIFFERENCE: usize = 5;
const DIFFERING_WIDTH: usize = 1000;
const AGREEING_WIDTH: usize = 300;
/// A shorter new text that lies away from the stretch is there by chance.
const TELLING_BYTES: usize = 12;

/// What can be said of a miss.
#[derive(Debug, Default)]
pub struct Miss {
    pub file_is_empty: bool,
    /// The wanted text's lines begin with numbers that the file lacks.
    pub pasted_numbers: bool,
    /// The line where the new text is already.
    pub already: Option<usize>,
    /// The nearest lines, with their numbers.
    pub lines: Vec<(usize, String)>,
    /// The first difference, and its line.
    pub difference: Option<(usize, Difference)>,
    /// The lines of the file that differ, shown or not.
    pub differing: Vec<usize>,
}

/// `text` is valid UTF-8 as `read` shows it, and does not hold `wanted`, which was to become `new`.
/// Its first line has the number `first_line`; a line 0 is not shown.
pub fn explain(text: &[u8], first_line: usize, wanted: &str, new: &str) -> Miss {
    let unnumbered = without_numbers(text, wanted);
    let mut miss =
        Miss { file_is_empty: text.len() + first_line <= 1, pasted_numbers: unnumbered.is_some(), ..Miss::default() };
    let wanted = unnumbered.as_deref().unwrap_or(wanted);
    // CRs are to blame only if nothing else is.
    let bare = wanted.replace("\r\n", "\n");
    let wanted =
        if bare.len() < wanted.len() && memmem::find(text, bare.as_bytes()).is_none() { &bare } else { wanted };
    let Ok(text) = simdutf8::basic::from_utf8(text) else { return miss };

    let stretch = align::closest(text, wanted);
    let line_at = |at: usize| first_line + lines::breaks(&text.as_bytes()[..at]);
    miss.already = already(text, stretch.clone(), wanted, &new.replace("\r\n", "\n")).map(line_at);
    if let Some(stretch) = stretch {
        miss.compare(text, line_at(stretch.start), stretch, wanted);
    }
    miss
}

/// Where the new text's first line with anything in it is, if that suggests that the edit has been made.
fn already(text: &str, stretch: Option<Range<usize>>, wanted: &str, new: &str) -> Option<usize> {
    let find = |part: Range<usize>| Some(part.start + memmem::find(&text.as_bytes()[part], new.as_bytes())?);
    let is_telling = new.trim().len() >= if stretch.is_some() { TELLING_BYTES } else { 3 };
    let mut near = None;
    if let Some(Range { start, end }) = stretch {
        // What a deletion keeps is there before it too.
        if new.trim().is_empty() || (wanted.contains(new) && 2 * (end - start) > wanted.len() + new.len()) {
            return None;
        }
        near = find(start.saturating_sub(new.len() - 1)..text.len().min(end + new.len() - 1));
    }
    let at = near.or_else(|| is_telling.then(|| find(0..text.len()))?)?;
    Some(at + new.len() - new.trim_start().len())
}

impl Miss {
    /// The stretch begins in line `first`.
    fn compare(&mut self, text: &str, first: usize, stretch: Range<usize>, wanted: &str) {
        let bytes = text.as_bytes();
        let [found, wanted] = [&text[stretch.clone()], wanted].map(|text| text.split('\n').collect::<Vec<_>>());
        let (mismatches, last) = (difference::mismatches(&found, &wanted), first + found.len() - 1);
        let beyond = |differs: bool| if differs && wanted.len() > 1 { LINES_BEYOND_A_DIFFERENCE } else { LINES_AROUND };
        let above = beyond(mismatches.first().is_some_and(|mismatch| mismatch.found.start <= 1));
        let below = beyond(mismatches.last().is_some_and(|mismatch| mismatch.found.end + 1 >= found.len()));

        let top = first.saturating_sub(above).max(first.min(1));
        let start = text[..stretch.start].rmatch_indices('\n').nth(first - top).map_or(0, |(at, _)| at + 1);
        let around = (top..=last + below).zip(text[start..].split_terminator('\n'));
        let around: Vec<(usize, &str)> = around.filter(|&(number, _)| number > 0).collect();
        // What lies past an end of the file belongs to the line at that end.
        let number = |index: usize| (first + index).min(around.last().map_or(1, |line| line.0)).max(1);

        // Where the file lacks lines, the line after the gap stands for them.
        let runs = mismatches.iter().flat_map(|run| run.found.start..run.found.end.max(run.found.start + 1));
        self.differing = runs.map(number).collect();
        self.differing.dedup();
        let indent = stretch.start - lines::start_at(bytes, stretch.start);
        let mut focus = (first, indent);
        if let Some(run) = mismatches.first() {
            let (at, difference) = Difference::first(&found[run.found.clone()], &wanted[run.wanted.clone()]);
            focus = (number(run.found.start), at + if run.found.start == 0 { indent } else { 0 });
            self.difference = Some((focus.0, difference));
        }
        self.show(around, first..last + 1, focus);
    }

    /// Keeps the lines that fit: those that differ, then the stretch's that are nearest to them.
    /// A long line is cut around the `focus`, a line and a byte in it.
    fn show(&mut self, mut around: Vec<(usize, &str)>, stretch: Range<usize>, focus: (usize, usize)) {
        let distance = |number: usize| {
            let next = self.differing.partition_point(|&differing| differing < number);
            let beside = self.differing.iter().skip(next.saturating_sub(1)).take(2);
            beside.map(|differing| differing.abs_diff(number)).min().unwrap_or(usize::MAX)
        };
        around
            .sort_by_cached_key(|&(number, _)| (distance(number) > 1 && !stretch.contains(&number), distance(number)));
        let mut room = MOST_BYTES;
        let fitting = around.into_iter().take(MOST_LINES).map_while(|(number, line)| {
            let width = if distance(number) == 0 { DIFFERING_WIDTH } else { AGREEING_WIDTH };
            let shown = excerpt(line.as_bytes(), if number == focus.0 { focus.1 } else { 0 }, width);
            room = room.checked_sub(shown.len() + "1000|\n".len())?;
            Some((number, shown))
        });
        self.lines = fitting.collect();
        self.lines.sort_unstable();
    }
}

/// The wanted text without the line numbers of any dialect, if it has some that are not the file's own.
fn without_numbers(text: &[u8], wanted: &str) -> Option<String> {
    fn unnumbered(line: &str) -> Option<&str> {
        let number = line.trim_start_matches(' ');
        let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let content = ["|", "\t", ": ", "→"].iter().find_map(|mark| rest.strip_prefix(mark));
        content.filter(|_| rest.len() < number.len())
    }
    let (line, content) =
        wanted.split('\n').take(2).find_map(|line| Some((line.trim_start_matches(' '), unnumbered(line)?)))?;
    let opening = &line.as_bytes()[..line.len() - content.len().saturating_sub(1)];
    let strip = || wanted.split_inclusive('\n').map(|line| unnumbered(line).unwrap_or(line)).collect();
    memmem::find(text, opening).is_none().then(strip)
}
