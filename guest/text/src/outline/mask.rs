//! A copy of source code in which every bracket and word is the language's own.

use memchr::memmem;

use super::Language::{self, C, CSharp, Go, Java, JavaScript, Python, Ruby, Rust};
use super::{is_among, is_word, split_word};
use crate::lines::{end_at, start_at};

/// The longest string of one line, or regular expression, that is looked for. Failing must be cheap.
const MOST_IN_A_LINE: usize = 4096;

/// Comments and preprocessor lines become spaces. Each byte of a string becomes `"`, line breaks too.
/// A Rust doc comment becomes `#[]`, being an attribute.
pub fn code(language: Language, text: &[u8]) -> Vec<u8> {
    let mut lexer = Lexer { language, text, code: text.to_vec(), branches: Vec::new(), depth: 0 };
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        lexer.depth += isize::from(byte == b'{') - isize::from(byte == b'}');
        if !matches!(byte, b'"' | b'\'' | b'`' | b'/' | b'#' | b'<') {
            at += 1;
        } else if let Some(end) = lexer.comment(at) {
            lexer.code[at..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            if language == Rust
                && matches!(text[at..], [b'/', b'/', b'/', next, ..] | [b'/', b'*', b'*', next, ..] if next != b'/')
            {
                lexer.code[at..at + 3].copy_from_slice(b"#[]");
            }
            at = end;
        } else if let Some(end) = lexer.string(at) {
            lexer.code[at..end].fill(b'"');
            at = end;
        } else {
            at += 1;
        }
    }
    lexer.code
}

struct Lexer<'a> {
    language: Language,
    text: &'a [u8],
    /// Masked as far as the lexer has come.
    code: Vec<u8>,
    /// How many braces are open, and how many were at each open `#if`.
    depth: isize,
    branches: Vec<isize>,
}

/// Each method gives the end of what begins at `at`, if it is such a thing.
impl Lexer<'_> {
    fn comment(&mut self, at: usize) -> Option<usize> {
        match (self.language, &self.text[at..]) {
            (Python | Ruby, rest) => (rest[0] == b'#').then(|| end_at(self.text, at)),
            (C | CSharp, [b'#', ..]) => Some(self.directive(at)),
            // A URL in JSX is text.
            (JavaScript, [b'/', b'/', ..]) if self.text[..at].ends_with(b":") => None,
            (_, [b'/', b'/', ..]) => Some(end_at(self.text, at)),
            (Rust, [b'/', b'*', ..]) => Some(self.nested_comment(at)),
            (_, [b'/', b'*', ..]) => Some(self.after(at + 2, b"*/")),
            _ => None,
        }
    }

    fn nested_comment(&self, mut at: usize) -> usize {
        let mut open = 0;
        while let Some(pair) = self.text.get(at..at + 2) {
            let step = isize::from(pair == b"/*") - isize::from(pair == b"*/");
            (open, at) = (open + step, at + 1 + step.unsigned_abs());
            if open == 0 {
                return at;
            }
        }
        self.text.len()
    }

    fn directive(&mut self, at: usize) -> usize {
        let text = self.text;
        match split_word(text[at + 1..].trim_ascii_start()).0 {
            b"if" | b"ifdef" | b"ifndef" => self.branches.push(self.depth),
            b"endif" => drop(self.branches.pop()),
            // Each branch opens the same brace, so only the first may count.
            b"else" | b"elif" if self.branches.last().is_some_and(|&depth| depth != self.depth) => {
                self.branches.pop();
                return end_at(text, self.after(at, b"endif"));
            }
            _ => {}
        }
        let mut end = end_at(text, at);
        while end < text.len() && matches!(text[..end], [.., b'\\'] | [.., b'\\', b'\r']) {
            end = end_at(text, end + 1);
        }
        // A comment may go on past the line.
        memmem::rfind(&text[at..end], b"/*").map_or(end, |open| end.max(self.after(at + open + 2, b"*/")))
    }

    fn string(&self, at: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at(at);
        let hashes = || before.iter().rev().take_while(|&&byte| byte == b'#').count();
        match (self.language, rest) {
            (Python, [b'\'', b'\'', b'\'', ..]) | (Python | Java, [b'"', b'"', b'"', ..]) => {
                self.quoted(at, 3, usize::MAX)
            }
            (CSharp, [b'"', ..]) if matches!(before, [.., b'@'] | [.., b'@', b'$'] | [.., b'"']) => {
                Some(self.after(at + 1, b"\""))
            }
            (CSharp, [b'"', b'"', b'"', ..]) => Some(self.after(at + 3, b"\"\"\"")),
            (Rust, [b'"', ..]) if before[..at - hashes()].ends_with(b"r") => {
                Some(self.after(at + 1, &[b"\"", &before[at - hashes()..]].concat()))
            }
            (Rust, [b'"', ..]) => self.quoted(at, 1, usize::MAX),
            (C, [b'"', ..]) if before.ends_with(b"R") => {
                Some(self.after(at, &[b")", split_word(&rest[1..]).0, b"\""].concat()))
            }
            (Go, [b'`', ..]) => Some(self.after(at + 1, b"`")),
            (JavaScript, [b'`', ..]) => Some(self.template(at)),
            (JavaScript | Ruby, [b'/', ..]) => self.regex(at),
            (Ruby, [b'<', b'<', ..]) => self.heredoc(at),
            // An apostrophe in JSX is text.
            (JavaScript, [b'\'', ..]) if before.last().is_some_and(|&byte| is_word(byte)) => None,
            (_, [b'"', ..] | [b'\'', b'\\', ..]) | (JavaScript | Python | Ruby, [b'\'', ..]) => {
                self.quoted(at, 1, MOST_IN_A_LINE)
            }
            // Anything longer is a lifetime, or parts digits.
            (_, [b'\'', _, b'\'', ..]) => Some(at + 3),
            (_, [b'\'', 0x80..=0xFF, ..]) => self.quoted(at, 1, 6),
            _ => None,
        }
    }

    /// The opening quote is `width` bytes. A string with a limit on its length also ends within its line.
    fn quoted(&self, at: usize, width: usize, most: usize) -> Option<usize> {
        let (quote, mut end) = (&self.text[at..at + width], at + width);
        while end - at < most {
            match self.text.get(end) {
                None => return (most == usize::MAX).then_some(self.text.len()),
                Some(b'\\') => end += 2 + usize::from(self.text[end + 1..].starts_with(b"\r\n")),
                Some(b'\n') if most < usize::MAX => return None,
                Some(&byte) if byte == quote[0] && self.text[end..].starts_with(quote) => return Some(end + width),
                Some(_) => end += 1,
            }
        }
        // No quote in all that: this is data.
        (most == MOST_IN_A_LINE).then(|| self.after(end.min(self.text.len()), quote))
    }

    fn template(&self, mut at: usize) -> usize {
        let mut open = Vec::new();
        while let Some(&byte) = self.text.get(at) {
            match (open.last(), byte) {
                (_, b'\\') => at += 1,
                (Some(b'`'), b'`') | (Some(b'{'), b'}') => drop(open.pop()),
                (Some(b'`'), b'{') if self.text[at - 1] == b'$' && self.text[at - 2] != b'\\' => open.push(byte),
                (Some(b'`'), _) => {}
                (_, b'`' | b'{') => open.push(byte),
                (_, b'"' | b'\'') => at = self.quoted(at, 1, MOST_IN_A_LINE).map_or(at, |end| end - 1),
                (_, b'/') => at = self.regex(at).map_or(at, |end| end - 1),
                _ => {}
            }
            at += 1;
            if open.is_empty() {
                break;
            }
        }
        at.min(self.text.len())
    }

    /// A slash divides after a value, and begins a regular expression elsewhere.
    fn regex(&self, at: usize) -> Option<usize> {
        let before = self.code[..at].trim_ascii_end();
        let word = &before[before.len() - before.iter().rev().take_while(|&&byte| is_word(byte)).count()..];
        let follows_operator =
            before.last().is_none_or(|last| b"(,=:[!&|?;{~".contains(last)) || before.ends_with(b"=>");
        if !follows_operator && !is_among(word, "return case typeof when if unless") {
            return None;
        }
        let (mut in_class, mut end) = (false, at + 1);
        while end - at < MOST_IN_A_LINE {
            match *self.text.get(end).filter(|&&byte| byte != b'\n')? {
                b'\\' => end += 1,
                b'/' if !in_class => return Some(end + 1),
                byte @ (b'[' | b']') => in_class = byte == b'[',
                _ => {}
            }
            end += 1;
        }
        None
    }

    fn heredoc(&self, at: usize) -> Option<usize> {
        let marks = self.text[at + 2..].iter().take_while(|byte| b"~-'\"".contains(byte)).count();
        let name = split_word(&self.text[at + 2 + marks..]).0;
        name.first().filter(|first| first.is_ascii_uppercase())?;
        let body = end_at(self.text, at);
        let mut ends = memmem::find_iter(&self.text[body..], name).map(|found| body + found + name.len());
        let is_alone = |&end: &usize| self.text[start_at(self.text, end)..end_at(self.text, end)].trim_ascii() == name;
        Some(ends.find(is_alone).unwrap_or(self.text.len()))
    }

    /// Just past the next `closer`, or the end of the text.
    fn after(&self, from: usize, closer: &[u8]) -> usize {
        memmem::find(&self.text[from..], closer).map_or(self.text.len(), |found| from + found + closer.len())
    }
}
