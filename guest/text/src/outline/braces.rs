//! Statements in the languages that have braces.
//!
//! One rule serves them all, with or without semicolons: outside its own brackets, a statement ends with
//! its line, unless the next is indented further or plainly carries it on.

use super::Language::{self, C, CSharp, JavaScript, Rust};
use super::header::{Header, Scope};
use super::{Span, is_among, is_word, split_word};

/// Brackets nested deeper than this end the outline.
const MOST_DEPTH: usize = 300;

pub fn spans(language: Language, code: &[u8]) -> Vec<Span> {
    let mut scanner = Scanner { language, code, at: 0, indent: 0, depth: 0, spans: Vec::new() };
    // A stray closing bracket ends a block, and not the file.
    while scanner.at < code.len() {
        scanner.block(Scope::Top);
    }
    scanner.spans
}

struct Scanner<'a> {
    language: Language,
    code: &'a [u8],
    at: usize,
    /// Of the line that `at` is in.
    indent: usize,
    depth: usize,
    spans: Vec<Span>,
}

impl Scanner<'_> {
    /// Goes past the bracket that closes the block.
    fn block(&mut self, scope: Scope) {
        loop {
            self.skip_space();
            match self.code.get(self.at) {
                None => return,
                Some(b')' | b']' | b'}') => return self.at += 1,
                Some(_) => self.statement(scope),
            }
        }
    }

    /// From an opening bracket.
    fn group(&mut self, scope: Scope) {
        self.at = if self.depth < MOST_DEPTH { self.at + 1 } else { self.code.len() };
        self.depth += 1;
        self.block(scope);
        self.depth -= 1;
    }

    fn skip_space(&mut self) {
        let space = self.code[self.at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        let passed = &self.code[self.at..self.at + space];
        if let Some(indent) = passed.iter().rev().position(|&byte| byte == b'\n') {
            self.indent = indent;
        }
        self.at += space;
    }

    fn statement(&mut self, scope: Scope) {
        let first = self.at;
        if scope != Scope::Brackets {
            self.skip_attributes();
        }
        let (code, language, indent) = (self.code, self.language, self.indent);
        let (mut name, mut last, mut has_group) = (self.at, self.at.max(first + 1) - 1, false);
        let header = |name: usize, end: usize, has_body| Header { language, scope, code: &code[name..end], has_body };
        // What the body holds, if this is a definition. It is known at the first brace.
        let mut body: Option<Option<Scope>> = None;
        while let Some(&byte) = code.get(self.at) {
            match byte {
                b')' | b']' | b'}' => break,
                b'{' => {
                    let inner = *body.get_or_insert_with(|| header(name, self.at, true).definition());
                    self.group(inner.unwrap_or(Scope::Body));
                }
                b'(' | b'[' => {
                    let is_list_of_types = !has_group && scope == Scope::Top && code[name..self.at] == *b"type ";
                    self.group(if is_list_of_types { Scope::Members } else { Scope::Brackets });
                }
                b'\n' => {
                    self.skip_space();
                    let so_far = header(name, last + 1, false);
                    let word_follows = code.get(self.at).is_some_and(|&byte| is_word(byte));
                    if word_follows && so_far.is_only_a_mark() {
                        break;
                    } else if word_follows && !has_group && so_far.is_only_a_prefix() {
                        name = self.at;
                    } else if !self.carries_on(last, indent, body.is_some()) {
                        break;
                    }
                    continue;
                }
                _ => self.at += 1,
            }
            has_group |= matches!(byte, b'(' | b'{');
            if !byte.is_ascii_whitespace() {
                last = self.at - 1;
            }
            if byte == b';' {
                break;
            }
        }
        let end = name.max(last + 1);
        if body.unwrap_or_else(|| header(name, end, false).definition()).is_some()
            || header(name, end, false).is_long_value()
        {
            self.spans.push(Span { first, name: name.min(last), last });
        }
    }

    /// Decorators, annotations and attributes, which belong to what follows.
    fn skip_attributes(&mut self) {
        loop {
            let rest = &self.code[self.at..];
            self.at += match (self.language, rest) {
                (Rust, [b'#', b'[', ..]) => 1,
                (C | CSharp, [b'[', ..]) => 0,
                (_, [b'@', name @ ..]) if split_word(name).0 != b"interface" => {
                    1 + name.iter().take_while(|&&byte| is_word(byte) || byte == b'.').count()
                }
                _ => return,
            };
            if matches!(self.code.get(self.at), Some(b'(' | b'[')) {
                self.group(Scope::Brackets);
            }
            self.skip_space();
        }
    }

    /// Whether the line at `at` belongs to a statement that began at `indent` and has come to `last`.
    fn carries_on(&self, last: usize, indent: usize, has_body: bool) -> bool {
        let (so_far, next) = (&self.code[..=last], &self.code[self.at..]);
        match (self.code[last], next) {
            (_, [] | [b'.', b'.', ..]) => false,
            (_, [b'{' | b'.' | b'?' | b'|' | b'&' | b'=' | b'>', ..]) => true,
            (_, [b':', after, ..]) if *after != b':' => true,
            (b'}', _) if has_body && self.language != JavaScript => false,
            (b'=' | b'|' | b'&' | b'?' | b'+', _) => true,
            _ => {
                self.indent > indent
                    || so_far.ends_with(b"=>")
                    || so_far.ends_with(b"where")
                    || is_among(split_word(next).0, "where extends implements throws")
            }
        }
    }
}
