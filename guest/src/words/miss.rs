//! The words for something that was looked for and not found, or found too often.

use crate::protocol::Names;
use crate::text::difference::Difference;
use crate::text::hunks::{Misplaced, Problem};
use crate::text::matching::{MOST_COUNTED, Several};
use crate::text::nearest::Miss;
use crate::text::plural;

/// With more later differences than this, naming them is no help.
const MOST_NAMED: usize = 8;

pub fn absent(path: &str, miss: &Miss, names: &Names) -> String {
    let old_text = names.first(&["<old_text>"]);
    let advice = names.first(&["; use <read> and copy the text exactly", "; copy the text exactly"]);
    let already = already(miss, &names.first(&["<new_text>", "the new text"]), path);
    format!("{already}[no match for {old_text} in {path}{advice}]{}", nearest(miss, &old_text, names))
}

pub fn ambiguous(path: &str, several: &Several, names: &Names) -> String {
    let (old_text, or_all) = (names.first(&["<old_text>"]), names.first(&[", or set <replace_all>=true"]));
    format!(
        "[{old_text} matches {} times in {path}; add surrounding context to make it unique{or_all}]\n[at {}]{}",
        times(several),
        lines(several),
        numbered(&several.telling, names)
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
            numbered(&several.telling, names),
        ),
    };
    let already =
        if let Problem::Absent(miss) = problem { already(miss, "the hunk's new text", path) } else { String::new() };
    format!("{already}[hunk {hunk} of {path}, at \"{quote}\", {what}]{more}")
}

fn already(miss: &Miss, subject: &str, path: &str) -> String {
    let words = |line| format!("[{subject} is already at line {line} of {path}, so this change may have been made]\n");
    miss.already.map(words).unwrap_or_default()
}

fn times(several: &Several) -> String {
    if several.count > MOST_COUNTED { format!("more than {MOST_COUNTED}") } else { several.count.to_string() }
}

fn lines(several: &Several) -> String {
    listed(&several.lines) + if several.more_lines { " and more" } else { "" }
}

fn listed(lines: &[usize]) -> String {
    let numbers: Vec<_> = lines.iter().map(usize::to_string).collect();
    format!("line{} {}", if numbers.len() > 1 { "s" } else { "" }, numbers.join(", "))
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
    text += &numbered(&miss.lines, names);
    let is_shown = |number: &usize| miss.lines.iter().any(|line| line.0 == *number);
    let (shown, hidden): (Vec<usize>, Vec<usize>) = miss.differing.iter().copied().partition(is_shown);
    let later: Vec<usize> = shown.chunk_by(|a, b| a + 1 == *b).skip(1).map(|run| run[0]).collect();
    if let [first, .., last] | [first @ last] = hidden[..] {
        text +=
            &format!("\n[not shown: {} that may differ, from {first} to {last}]", plural(hidden.len(), "more line"));
    } else if (1..=MOST_NAMED).contains(&later.len()) {
        text += &format!("\n[it also differs at {}]", listed(&later));
    }
    text
}

/// Lines of a file as `read` would show them, each after a line break, with a mark where some are skipped.
pub fn numbered(lines: &[(usize, String)], names: &Names) -> String {
    let (mut text, last) = (String::new(), lines.last().map_or(1, |line| line.0));
    for (index, run) in lines.chunk_by(|a, b| a.0 + 1 == b.0).enumerate() {
        text += if index > 0 { "\n[…]" } else { "" };
        for (number, line) in run {
            text.push('\n');
            names.numbering.label(*number as u64, run[0].0 as u64, last as u64, &mut text);
            text.push_str(line);
        }
    }
    text
}

fn describe(difference: &Difference, subject: &str) -> String {
    let only = |in_file: bool, what: &str| match in_file {
        true => format!("the file has {what} that {subject} lacks"),
        false => format!("{subject} has {what} that the file lacks"),
    };
    let (cause, found, wanted) = match difference {
        Difference::Lines { in_file, count, quote: None } => return only(*in_file, &plural(count, "blank line")),
        Difference::Lines { in_file, count, quote: Some(quote) } => {
            return format!("{}, from `{quote}`", only(*in_file, &plural(count, "line")));
        }
        Difference::TrailingSpace { in_file } => return only(*in_file, "trailing space"),
        Difference::Blanks { is_indentation, found, wanted } => {
            (if *is_indentation { "in the indentation, " } else { "" }, blanks(found), blanks(wanted))
        }
        Difference::Characters { found, wanted } => ("", characters(found), characters(wanted)),
        Difference::Words { found, wanted } => ("", words(found), words(wanted)),
    };
    format!("{cause}the file has {found} where {subject} has {wanted}")
}

fn words(text: &str) -> String {
    match text {
        "" | "\n" => character(text.chars().next()),
        _ => format!("`{text}`"),
    }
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
        None => "nothing".into(),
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
