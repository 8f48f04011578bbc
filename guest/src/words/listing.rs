//! The words after the rows of `grep`, `find` and `ls`.

use crate::protocol::Names;
use crate::search::{Full, Listed};
use crate::text::{clip, plural};
use crate::workspace::Skipped;

/// `nothing` is what to say if there are no rows.
pub fn listed(listed: Listed, nothing: &str, names: &Names) -> String {
    let Listed { mut text, seen, next_offset, limit, skipped, full } = listed;
    let Skipped { ignored, binary, unreadable, not_utf8, links, unusable } = skipped;
    let has_rows = !text.is_empty();
    if let Some(file) = unusable.first() {
        let others = if unusable.len() > 1 { format!(", nor {} more", unusable.len() - 1) } else { String::new() };
        text += &format!("[an ignore file was not applied: {}{others}]\n", clip(file, 100));
    }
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
        None if has_rows => {}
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
    if let Some(link) = links.first() {
        let advice = names.first(&["; give one as <path> to search it"]);
        text += &format!("[linked folders, such as {}, were skipped{advice}]\n", clip(link, 100));
    }
    // How far a search had come when its reply filled depends on its steps, and so would these counts.
    if not_utf8 > 0 && full.is_none() {
        let advice = "name their encoding, as in encoding=gbk or windows-1252";
        text += &format!("[met {} not in UTF-8; to search their text, {advice}]\n", plural(not_utf8, "file"));
    }
    if unreadable > 0 && full.is_none() {
        text += &format!("[skipped {}]\n", plural(unreadable, "unreadable path"));
    }
    text.pop();
    text
}
