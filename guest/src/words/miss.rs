//! The words for something that was looked for and not found, or found too often.

use crate::protocol::Names;
use crate::text::difference::Difference;
use crate::text::hunks::{Misplaced, Problem};
use crate::text::matching::{MOST_COUNTED, Several};
use crate::text::nearest::Miss;
use crate::text::plural;

pub fn absent(path: &str, miss: &Miss, names: &Names) -> String {
    let old_text = names.first(&["<old_text>"]);
    let advice = names.first(&["; use <read> and copy the text exactly", "; copy the text exactly"]);
    format!("[no match for {old_text} in {path}{advice}]{}", nearest(miss, &old_text, names))
}

pub fn ambiguous(path: &str, several: &Several, names: &Names) -> String {
    let (old_text, or_all) = (names.first(&["<old_text>"]), names.first(&[", or set <replace_all>=true"]));
    format!(
        "[{old_text} matches {} times in {path}; add surrounding context to make it unique{or_all}]\n[at {}]",
        times(several),
        lines(several)
    )
}

pub fn hunk(path: &str, Misplaced { hunk, quote, problem }: &Misplaced, names: &Names) -> String {
    let advice = names.first(&["use <read> and copy the lines exactly", "copy the lines exactly"]);
    let (what, more) = match problem {
        Problem::NoAnchor(_) if quote.starts_with('-') && quote.contains(" @@") => {
            ("has line numbers, which this format lacks; use a bare @@".into(), String::new())
        }
        Problem::NoAnchor(miss) => {
            (format!("has an @@ anchor that is not a line of the file; {advice}"), nearest(miss, "the anchor", names))
        }
        Problem::Absent(miss) => (format!("has no match; {advice}"), nearest(miss, "the hunk", names)),
        Problem::Elsewhere(several) => (
            format!(
                "matches only at {}, which an earlier hunk, its anchor or End of File rules out; hunks go in \
                 file order, do not overlap, and begin after their anchor",
                lines(several)
            ),
            String::new(),
        ),
        Problem::Ambiguous(several) => (
            format!("matches {} times, at {}; add context lines or an @@ anchor", times(several), lines(several)),
            String::new(),
        ),
    };
    format!("[hunk {hunk} of {path}, at \"{quote}\", {what}]{more}")
}

fn times(several: &Several) -> String {
    if several.count > MOST_COUNTED { format!("more than {MOST_COUNTED}") } else { several.count.to_string() }
}

fn lines(several: &Several) -> String {
    let numbers: Vec<_> = several.lines.iter().map(usize::to_string).collect();
    let (s, more) = (if numbers.len() > 1 { "s" } else { "" }, if several.more_lines { " and more" } else { "" });
    format!("line{s} {}{more}", numbers.join(", "))
}

fn nearest(miss: &Miss, subject: &str, names: &Names) -> String {
    let mut text = String::new();
    if miss.file_is_empty {
        text += "\n[the file is empty]";
    }
    if miss.pasted_numbers {
        text += &format!("\n[{subject} has line numbers pasted in; they are not part of the file, so leave them out]");
    }
    if let Some((line, difference)) = &miss.difference {
        text += &format!("\n[the nearest text differs at line {line}: {}]", describe(difference, subject));
    }
    let numbers = || miss.lines.iter().map(|(number, _)| *number as u64);
    let (first, last) = (numbers().min().unwrap_or(1), numbers().max().unwrap_or(1));
    for (number, line) in &miss.lines {
        text.push('\n');
        names.numbering.label(*number as u64, first, last, &mut text);
        text.push_str(line);
    }
    text
}

fn describe(difference: &Difference, subject: &str) -> String {
    let (cause, found, wanted) = match difference {
        Difference::TrailingSpaceInFile => return format!("the file has trailing space that {subject} lacks"),
        Difference::TrailingSpaceWanted => return format!("{subject} has trailing space that the file lacks"),
        Difference::Indentation { found, wanted } => ("in the indentation, ", blanks(found), blanks(wanted)),
        Difference::Characters { found, wanted } => ("", characters(found), characters(wanted)),
    };
    format!("{cause}the file has {found} where {subject} has {wanted}")
}

/// `1 tab`, `2 tabs then 4 spaces`.
fn blanks(text: &str) -> String {
    let runs = text.as_bytes().chunk_by(|a, b| a == b).take(4);
    let runs: Vec<_> = runs.map(|run| plural(run.len(), if run[0] == b'\t' { "tab" } else { "space" })).collect();
    if runs.is_empty() { "no spaces".into() } else { runs.join(" then ") }
}

fn characters(text: &str) -> String {
    let marks: String =
        text.chars().skip(1).map(|mark| format!(" with the combining mark {}", code_point(mark))).collect();
    character(text.chars().next()) + &marks
}

fn character(c: Option<char>) -> String {
    match c {
        None => "no more text".into(),
        Some('\n') => "a line break".into(),
        Some('\r') => "a CR (U+000D)".into(),
        Some('\t') => "a tab".into(),
        Some(' ') => "a space".into(),
        Some(c) if c.is_ascii_graphic() => format!("`{c}`"),
        // What Rust will not print as it is, nobody can see.
        Some(c) if c.escape_debug().len() > 1 => format!("the invisible character {}", code_point(c)),
        Some(c) => format!("`{c}` ({})", code_point(c)),
    }
}

pub fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}
