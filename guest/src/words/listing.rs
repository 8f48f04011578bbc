//! The words after the rows of `grep`, `find` and `ls`.

use crate::protocol::Names;
use crate::search::{Full, Listed};
use crate::text::plural;
use crate::workspace::Skipped;

/// `nothing` is what to say if there are no rows.
pub fn listed(listed: Listed, nothing: &str, names: &Names) -> String {
    let Listed { mut text, seen, next_offset, limit, skipped: Skipped { ignored, binary, unreadable }, full } = listed;
    let next = names.first(&[&format!("; continue with <offset>={next_offset}")]);
    let narrow = names.first(&[
        "narrow the <pattern>, <path> or <context>",
        "narrow the <pattern> or <path>",
        "narrow it with <find>",
        "list a smaller folder",
    ]);
    match full {
        Some(Full::Limit) => {
            let raise = names.first(&[", or raise <limit>"]);
            text += &format!("[the limit of {limit} was reached and there are more; {narrow}{raise}{next}]\n");
        }
        Some(Full::Budget) => text += &format!("[cut at the output limit, and there are more; {narrow}{next}]\n"),
        None if !text.is_empty() => {}
        None if seen > 0 => {
            text += &format!("[all {} come before {}]\n", plural(seen, "result"), names.first(&["<offset>"]))
        }
        None if ignored == 0 => text += &format!("[{nothing}]\n"),
        None => {
            let advice = names.first(&["set <include_ignored>=true to search them", "give one as <path> to search it"]);
            text += &format!("[{nothing}; ignore files excluded {}: {advice}]\n", plural(ignored, "path"));
        }
    }
    if binary > 0 && seen == 0 && full.is_none() {
        text += &format!("[skipped {}]\n", plural(binary, "binary file"));
    }
    if unreadable > 0 {
        text += &format!("[skipped {}]\n", plural(unreadable, "unreadable path"));
    }
    text.pop();
    text
}
