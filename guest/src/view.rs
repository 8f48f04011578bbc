//! The room that a reply has, and how it numbers lines.

use crate::text::lines::{self, Numbering};

/// Room that a reply keeps free for its notes.
pub const NOTE_BYTES: usize = 400;
/// The most lines before a reply's notes. Some clients cut a reply at 2,000, and its last note with it.
pub const MOST_LINES: usize = 1990;

#[derive(Clone, Copy)]
pub struct View {
    /// The longest reply, in bytes.
    pub budget: usize,
    pub numbering: Numbering,
}

/// The last guard of a reply's size: cuts between characters, and says so.
pub fn fit(mut text: String, budget: usize, most_lines: usize) -> String {
    const NOTE: &str = "\n[cut: the reply reached the output limit]";
    if text.len() > budget || lines::breaks(text.as_bytes()) >= most_lines {
        let within_lines = lines::skip(text.as_bytes(), 0, most_lines.saturating_sub(1)).saturating_sub(1);
        text.truncate(text.floor_char_boundary(within_lines.min(budget.saturating_sub(NOTE.len()))));
        text.push_str(NOTE);
    }
    text
}
