//! A call as the person watching sees it.

use super::Args;
use crate::request::{Parameter, Value};
use crate::text::plural;
use crate::tools::anchor_edit::Operation;
use crate::tools::apply_patch::ApplyPatch;
use crate::tools::grep::Grep;
use crate::tools::multi_edit::{Entry, MultiEdit};
use crate::tools::shell::{Bash, Job};

const MOST_LINES: usize = 6;
const MOST_EDITS: usize = 6;
const LINE_WIDTH: usize = 200;

/// `args` is absent if they could not be decoded.
pub fn preview(name: &str, args: Option<Args>) -> String {
    let mut lines = vec![format!("[{}]", clip(name))];
    let Some(Args(args)) = &args else { return lines.concat() };
    let mut command = text(args, Bash::command).unwrap_or_default().lines();
    let id = args[Job::id.key].as_i64().map(|id| id.to_string());
    let subjects = [
        text(args, Operation::action),
        command.next(),
        text(args, Grep::pattern),
        text(args, Entry::path),
        id.as_deref(),
    ];
    for subject in subjects.into_iter().flatten() {
        lines[0].extend([" ", &clip(subject)]);
    }
    fold(' ', command.chain(text(args, Job::input).unwrap_or_default().lines()), &mut lines);
    change(args, &mut lines);

    let edits = args[MultiEdit::edits.key].as_array().map_or(&[][..], Vec::as_slice);
    for edit in edits.iter().take(MOST_EDITS) {
        let place = [Entry::path, Entry::glob, Operation::anchor].into_iter().find_map(|field| text(edit, field));
        let moved = text(edit, Entry::move_to).map(|to| format!(" moves to {}", clip(to)));
        let fate = moved.unwrap_or_else(|| if edit[Entry::delete.key] == true { " is deleted" } else { "" }.into());
        lines.extend(place.map(|place| format!(" {}{fate}", clip(place))));
        change(edit, &mut lines);
    }
    if edits.len() > MOST_EDITS {
        lines.push(format!(" … {}", plural(edits.len() - MOST_EDITS, "more edit")));
    }

    let patch = || text(args, ApplyPatch::patch).unwrap_or_default().lines();
    fold(' ', patch().filter_map(|line| line.strip_prefix("*** ")).filter(|line| line.contains(": ")), &mut lines);
    for sign in ['-', '+'] {
        fold(sign, patch().filter_map(|line| line.strip_prefix(sign)), &mut lines);
    }
    lines.join("\n")
}

fn text(args: &Value, field: Parameter) -> Option<&str> {
    args[field.key].as_str()
}

fn change(args: &Value, lines: &mut Vec<String>) {
    for (sign, field) in [('-', Entry::old_text), ('+', Entry::new_text), ('+', Entry::content)] {
        fold(sign, text(args, field).unwrap_or_default().lines(), lines);
    }
}

fn fold<'a>(sign: char, mut side: impl Iterator<Item = &'a str>, lines: &mut Vec<String>) {
    lines.extend(side.by_ref().take(MOST_LINES).map(|line| format!("{sign}{}", clip(line))));
    if let more @ 1.. = side.count() {
        lines.push(format!(" … {}", plural(more, "more line")));
    }
}

fn clip(text: &str) -> String {
    crate::text::clip(text, LINE_WIDTH)
}
