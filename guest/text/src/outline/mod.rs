//! A file's definitions or headings, each with its first and last line.
//!
//! This is no parser, so that it is small enough for every host. `mask` blanks out comments and strings.
//! `braces` or `indented` then finds where statements end, and `header` knows a definition by its words.

mod braces;
mod header;
mod indented;
mod markdown;
mod mask;

use std::cmp::Reverse;
use std::ops::RangeInclusive;

pub(super) use header::is_statement;

use super::{excerpt, lines};

const WIDTH: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// C++ too.
    C,
    CSharp,
    Go,
    Java,
    /// TypeScript too.
    JavaScript,
    Markdown,
    Python,
    Ruby,
    Rust,
}

impl Language {
    pub fn of(path: &str) -> Option<Language> {
        Some(match path.rsplit_once('.')?.1 {
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => Language::C,
            "cs" => Language::CSharp,
            "go" => Language::Go,
            "java" => Language::Java,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Language::JavaScript,
            "md" | "markdown" | "mdx" => Language::Markdown,
            "py" | "pyi" | "pyw" => Language::Python,
            "rb" | "rake" => Language::Ruby,
            "rs" => Language::Rust,
            _ => return None,
        })
    }
}

/// Bytes of a definition: its first, decorators included, one in the line that names it, and its last.
struct Span {
    first: usize,
    name: usize,
    last: usize,
}

pub struct Entry {
    pub lines: RangeInclusive<usize>,
    /// How many entries enclose it.
    pub depth: usize,
    /// The line that names it.
    pub name: String,
}

/// In the order of the file, which has no BOM. Of several that are named in one line, only the first is given.
pub fn entries(language: Language, text: &[u8]) -> Vec<Entry> {
    let mut spans = match language {
        Language::Markdown => markdown::spans(text),
        Language::Python | Language::Ruby => indented::spans(language, &mask::code(language, text)),
        _ => braces::spans(language, &mask::code(language, text)),
    };
    spans.sort_by_key(|span| span.first);
    let starts: Vec<usize> = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1)).collect();
    let number = |at: usize| starts.partition_point(|&start| start <= at);
    spans.dedup_by_key(|span| number(span.name));

    let mut enclosing = Vec::new();
    let entry = |Span { first, name, last }| {
        enclosing.truncate(enclosing.partition_point(|&end| end >= last));
        enclosing.push(last);
        let line = &text[starts[number(name) - 1]..lines::end_at(text, name)];
        let name = excerpt(line.trim_ascii(), 0, WIDTH);
        Entry { lines: number(first)..=number(last), depth: enclosing.len() - 1, name }
    };
    spans.into_iter().map(entry).collect()
}

pub struct Outline {
    /// One line an entry.
    pub text: String,
    pub left_out: usize,
}

impl Outline {
    /// To keep within both limits, the deepest entries go first, and of those the shortest.
    pub fn of(entries: &[Entry], most_bytes: usize, most_lines: usize) -> Outline {
        let mut ranked: Vec<_> = entries.iter().enumerate().collect();
        ranked.sort_by_key(|(_, entry)| (entry.depth, Reverse(entry.lines.end() - entry.lines.start())));
        let mut room = most_bytes;
        let fitting = ranked.into_iter().take(most_lines).map_while(|(index, Entry { lines, depth, name })| {
            let line = format!("{}{}-{} {name}", "  ".repeat(*depth), lines.start(), lines.end());
            room = room.checked_sub(line.len() + 1)?;
            Some((index, line))
        });
        let mut kept: Vec<_> = fitting.collect();
        kept.sort_unstable();
        let lines: Vec<_> = kept.into_iter().map(|(_, line)| line).collect();
        Outline { text: lines.join("\n"), left_out: entries.len() - lines.len() }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The word that the code begins with, which may be empty, and what follows its spaces.
fn split_word(code: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = code.split_at(code.iter().take_while(|&&byte| is_word(byte)).count());
    (word, rest.trim_ascii_start())
}

/// `words` are parted by spaces.
fn is_among(word: &[u8], words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|other| other == word)
}
