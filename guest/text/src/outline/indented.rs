//! Definitions in Python and Ruby, which last while lines are indented further.

use super::Language::{self, Python};
use super::{Span, is_among, split_word};

pub fn spans(language: Language, code: &[u8]) -> Vec<Span> {
    let (mut spans, mut open) = (Vec::new(), Vec::<(usize, Span)>::new());
    let (mut start, mut last, mut decorated) = (0, 0, None);
    while start < code.len() {
        let line = &code[start..start + line_length(language, &code[start..])];
        let (statement, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        let (at, (word, rest)) = (start + indent, split_word(statement));
        start += line.len() + 1;
        if statement.is_empty() {
            continue;
        }

        // Ruby's closing words stand at the depth of their definition.
        let is_inner = language != Python && (is_among(word, "end rescue else ensure") || statement[0] == b')');
        while let Some((_, span)) = open.pop_if(|(depth, _)| indent < *depth + usize::from(!is_inner)) {
            spans.push(Span { last, ..span });
        }
        last = at + statement.len() - 1;
        let first = decorated.take().unwrap_or(at);
        let keyword =
            if is_among(word, "async private protected private_class_method") { split_word(rest).0 } else { word };
        if language == Python && statement[0] == b'@' {
            decorated = Some(first);
        } else if is_among(keyword, if language == Python { "def class" } else { "def class module" })
            && statement.get(word.len()).is_some_and(u8::is_ascii_whitespace)
        {
            open.push((indent, Span { first, name: at, last }));
        }
    }
    spans.extend(open.into_iter().map(|(_, span)| Span { last, ..span }));
    spans
}

/// Python's lines go on inside brackets and after a backslash.
fn line_length(language: Language, code: &[u8]) -> usize {
    let mut open = 0usize;
    let ends = |(at, byte): (usize, &u8)| {
        match byte {
            b'(' | b'[' | b'{' => open += 1,
            b')' | b']' | b'}' => open = open.saturating_sub(1),
            b'\n' => return language != Python || open == 0 && !matches!(code[..at], [.., b'\\'] | [.., b'\\', b'\r']),
            _ => {}
        }
        false
    };
    code.iter().enumerate().position(ends).unwrap_or(code.len())
}
