//! The words for notes.

use super::miss;
use crate::note::Note;
use crate::protocol::Names;
use crate::view::fit;

/// So that notes leave room for the result.
const MOST_LINES: usize = 100;

/// A line or more for each, within half of `budget`.
pub fn notes(notes: Vec<Note>, names: &Names, budget: usize) -> String {
    let lines: Vec<_> = notes.iter().map(|one| note(one, names)).collect();
    fit(lines.join("\n"), budget / 2, MOST_LINES)
}

fn note(note: &Note, names: &Names) -> String {
    match note {
        Note::LostCrlf { path } => format!("[the old {path} had CRLF line endings; the new one has none]"),
        Note::LostBom { path } => format!("[the old {path} had a BOM; the new one has none]"),
        Note::KeptEncoding { path, encoding } => format!("[{path} is still {encoding}, as its BOM says]"),
        Note::Unlinked { path } => {
            format!(
                "[{path} shared its bytes by a hard link, as with a package store; it is now a file of its own, and its \
 other names keep the old bytes]"
            )
        }
        Note::Cleared => {
            "[an earlier save was interrupted; it changed all its files or none, and what it left was cleared]".into()
        }
        Note::TakenBack { left } if left.is_empty() => {
            "[an earlier change was interrupted, and has been taken back: its files are as they were before it]".into()
        }
        Note::TakenBack { left } => {
            let more = if left.len() > 10 { format!(" and {} more", left.len() - 10) } else { String::new() };
            let paths = left[..left.len().min(10)].join(", ");
            format!(
                "[an earlier change was interrupted, and has been taken back, except {paths}{more}, since changed or out of reach; check those]"
            )
        }
        Note::NotRecovered { folder } => {
            format!(
                "[an interrupted change cannot be taken back yet, and no other can be made; check the disk's space and permissions. Its old files are in {folder}; removing that gives them up]"
            )
        }
        Note::Broken { path, is_new, line, message, lines } => {
            let state = if *is_new { "does not parse" } else { "no longer parses" };
            format!("[{path} {state}: line {line}: {}]{}", uncapitalised(message), miss::numbered(lines, names))
        }
        Note::Kept(kept) => super::history::kept(kept, names),
        Note::InsideWords(count) => {
            let advice = names.first(&["; <whole_word>=true leaves those alone"]);
            format!("[{count} of the matches lay inside longer words{advice}]")
        }
    }
}

/// Some parsers write sentences. A word such as `JSX` stays as it is.
fn uncapitalised(message: &str) -> String {
    match message.as_bytes() {
        [first @ b'A'..=b'Z', b'a'..=b'z' | b' ', ..] => {
            format!("{}{}", first.to_ascii_lowercase() as char, &message[1..])
        }
        _ => message.into(),
    }
}
