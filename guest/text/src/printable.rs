//! The one way that text is kept from driving a terminal. The host's `printable.rs` is a link to this file.

/// Text for one line, with the characters that a terminal would obey or that reorder text spelled out.
///
/// A tab stays. The spelling is JSON's, such as `\n` and `\u001b`, so JSON text keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match character {
            '\t' => shown.push('\t'),
            '\n' => shown.push_str("\\n"),
            '\r' => shown.push_str("\\r"),
            _ if reorders || character.is_control() => shown += &format!("\\u{:04x}", u32::from(character)),
            _ => shown.push(character),
        }
    }
    shown
}

/// Text that is safe to print to a terminal: it keeps its lines and tabs, and any other control
/// character is spelled as in JSON.
pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}
