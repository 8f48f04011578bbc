//! The words for what a change did.

use crate::text::plural;
use crate::tools::anchor_edit::Anchored;
use crate::tools::apply_patch::Patched;
use crate::tools::edit::Edited;
use crate::tools::multi_edit::{Changed, Done};
use crate::view::{MOST_LINES, NOTE_BYTES};
use crate::workspace::Written;

/// Past this many files, a batch gives totals.
const MOST_FILES: usize = 10;

pub fn written(Written { path, bytes, lines, old }: &Written) -> String {
    let (size, now) = (plural(bytes, "byte"), plural(lines, "line"));
    match old.map(|old| old.lines) {
        None => format!("[created {path}: {size}, {now}]"),
        Some(Some(before)) => format!("[overwrote {path}: {size}, {now}; it had {before}]"),
        Some(None) => format!("[overwrote {path}: {size}, {now}]"),
    }
}

pub fn edited(Edited { path, replacements, inserted, line }: &Edited) -> String {
    match replacements {
        0 => format!("[edited {path}: inserted {} at line {line}]", plural(inserted, "line")),
        1 => format!("[edited {path}: replaced 1 occurrence at line {line}]"),
        _ => format!("[edited {path}: replaced {replacements} occurrences, first at line {line}]"),
    }
}

pub fn anchored(result: &Anchored) -> String {
    match result {
        Anchored::Written(result) => written(result),
        Anchored::Edited { path, edits, around } => {
            format!("[edited {path}: applied {}]\n{around}", plural(edits, "edit"))
        }
    }
}

pub fn batch(changes: &[Changed], budget: usize) -> String {
    if changes.len() > MOST_FILES {
        return totals(changes);
    }
    let line = |Changed { path, done }: &Changed| match done {
        Done::Edited { replacements, inserted } => format!("[edited {path}: {}]", edits(*replacements, *inserted)),
        Done::Written(result) => written(result),
        Done::Moved { from } => format!("[moved {from} to {path}]"),
        Done::Deleted => format!("[deleted {path}]"),
    };
    line_per_file(changes.iter().map(line).collect(), budget)
}

fn edits(replacements: u64, inserted: u64) -> String {
    let replaced = (replacements > 0).then(|| format!("replaced {}", plural(replacements, "occurrence")));
    let inserted = (inserted > 0).then(|| format!("inserted {}", plural(inserted, "line")));
    replaced.into_iter().chain(inserted).collect::<Vec<_>>().join(", ")
}

fn totals(changes: &[Changed]) -> String {
    let (mut files, mut replaced, mut added) = ([0; 5], 0, 0);
    for change in changes {
        files[match change.done {
            Done::Edited { replacements, inserted } => {
                (replaced, added) = (replaced + replacements, added + inserted);
                0
            }
            Done::Written(Written { old: None, .. }) => 1,
            Done::Written(_) => 2,
            Done::Moved { .. } => 3,
            Done::Deleted => 4,
        }] += 1;
    }
    let detail = format!(": {}", edits(replaced, added));
    let kinds = [("edited", &*detail), ("created", ""), ("overwrote", ""), ("moved", ""), ("deleted", "")];
    let lines = kinds.into_iter().zip(files).filter(|(_, count)| *count > 0);
    lines
        .map(|((verb, detail), count)| format!("[{verb} {}{detail}]", plural(count, "file")))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn patched(Patched { added, modified, deleted }: &Patched, budget: usize) -> String {
    let files = [('A', added), ('M', modified), ('D', deleted)].into_iter();
    let lines = files.flat_map(|(mark, paths)| paths.iter().map(move |path| format!("{mark} {path}")));
    line_per_file(["Success. These files changed:".into()].into_iter().chain(lines).collect(), budget)
}

/// As many lines as fit. The note makes plain that the others were saved too.
fn line_per_file(mut lines: Vec<String>, budget: usize) -> String {
    let mut size = NOTE_BYTES;
    let fitting = lines.iter().take(MOST_LINES).take_while(|line| {
        size += line.len() + 1;
        size <= budget
    });
    let (fitting, all) = (fitting.count(), lines.len());
    if fitting < all {
        lines.truncate(fitting);
        lines
            .push(format!("[{} changed too; the list is cut at the output limit]", plural(all - fitting, "more file")));
    }
    lines.join("\n")
}
