//! The words for notes.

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
        Note::InsideWords(count) => {
            let advice = names.first(&["; <whole_word>=true leaves those alone"]);
            format!("[{count} of the matches lay inside longer words{advice}]")
        }
    }
}
