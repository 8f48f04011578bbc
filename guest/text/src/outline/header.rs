//! Knows a definition by its opening words, in the languages that have braces.

use super::Language::{self, C, Go, Java, JavaScript, Rust};
use super::{is_among, is_word, split_word};

const STATEMENTS: &str = "if elif else for foreach while until unless do loop switch case default match when try catch \
                          except finally rescue ensure begin with using lock fixed return throw new await yield";
const RUST_MODIFIERS: &str = "pub async unsafe safe extern default";
const SCRIPT_MODIFIERS: &str =
    "export default declare abstract async public private protected static readonly override accessor get set";
/// Only this much of a header is looked at.
const MOST_BYTES: usize = 4096;

/// What a pair of brackets holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// A file or a namespace.
    Top,
    /// A class and its like.
    Members,
    /// Statements, or the fields of a value.
    Body,
    /// Round or square ones.
    Brackets,
}

/// Whether masked code begins with a word of control, such as `if`.
pub fn is_statement(code: &[u8]) -> bool {
    is_among(split_word(code).0, STATEMENTS)
}

/// A statement after its attributes, up to its first brace or else its end.
pub struct Header<'a> {
    pub language: Language,
    pub scope: Scope,
    pub code: &'a [u8],
    pub has_body: bool,
}

impl Header<'_> {
    /// What its body holds, if it is a definition.
    pub fn definition(&self) -> Option<Scope> {
        let code = &self.code[..self.code.len().min(MOST_BYTES)];
        match self.language {
            JavaScript => self.in_script(code),
            _ if self.scope == Scope::Brackets => None,
            Rust => self.in_rust(code),
            Go => {
                let words = if self.scope == Scope::Top { "func type const var" } else { "type" };
                (self.scope == Scope::Members || is_among(split_word(code).0, words)).then_some(Scope::Body)
            }
            _ => self.in_c(code),
        }
    }

    /// A line such as `static int` or `template <class T>`, above the one that has the name.
    pub fn is_only_a_prefix(&self) -> bool {
        let is_type = || {
            self.code.len() < MOST_BYTES
                && self.code.iter().all(|&byte| is_word(byte) || b" \t*&<>:,.?".contains(&byte))
                && !self.code.ends_with(b",")
                && !self.code.split(|&byte| !is_word(byte)).any(|word| is_among(word, "class interface"))
        };
        matches!(self.language, C | Java) && (split_word(self.code).0 == b"template" || is_type())
    }

    /// A label, or a macro that stands alone. What is indented below it is no part of it.
    pub fn is_only_a_mark(&self) -> bool {
        let (word, rest) = split_word(self.code);
        match rest {
            [] => self.language == C && !word.iter().any(u8::is_ascii_lowercase),
            [.., b':'] => matches!(split_word(rest).1, b":") || word == b"case",
            _ => false,
        }
    }

    /// A script's variable of several lines at the top, such as a table or a wrapped component.
    pub fn is_long_value(&self) -> bool {
        self.language == JavaScript
            && self.scope == Scope::Top
            && is_among(split_word(self.code).0, "export const let var module exports")
            && self.code.contains(&b'\n')
    }

    fn in_rust(&self, mut code: &[u8]) -> Option<Scope> {
        loop {
            let (word, rest) = split_word(code);
            code = match rest.first() {
                Some(b'(') if word == b"pub" => after_group(rest),
                Some(b'"') if word == b"extern" => {
                    rest[rest.iter().take_while(|&&byte| byte == b'"').count()..].trim_ascii_start()
                }
                _ if is_among(word, RUST_MODIFIERS) => rest,
                next => {
                    let is_named = next.is_some_and(|&byte| is_word(byte));
                    let is_item = is_named && is_among(word, "fn struct enum union trait mod type const static");
                    return (is_item || is_among(word, "impl macro_rules")).then_some(Scope::Body);
                }
            };
        }
    }

    fn in_script(&self, mut code: &[u8]) -> Option<Scope> {
        let is_name = |code: &[u8]| code.first().is_some_and(|&byte| is_word(byte) || b"*#[\"".contains(&byte));
        let (mut word, mut rest) = split_word(code);
        while is_name(rest) && (is_among(word, SCRIPT_MODIFIERS) || word == b"const" && split_word(rest).0 == b"enum") {
            code = rest;
            (word, rest) = split_word(code);
        }
        match word {
            b"function" if !rest.starts_with(b":") && (self.scope != Scope::Brackets || is_name(rest)) => {
                return Some(Scope::Body);
            }
            _ if self.scope == Scope::Brackets => return None,
            b"class" | b"interface" if is_name(rest) || rest.is_empty() => return Some(Scope::Members),
            b"namespace" | b"module" if is_name(rest) && self.has_body => return Some(Scope::Top),
            b"global" if rest.is_empty() && self.has_body => return Some(Scope::Top),
            b"enum" | b"type" if is_name(rest) && rest[0] != b'[' => return Some(Scope::Body),
            b"describe" | b"it" | b"test" if rest.starts_with(b"(\"") => return Some(Scope::Body),
            b"const" | b"let" | b"var" if is_name(rest) => code = rest,
            _ if self.scope != Scope::Members && is_among(word, "if for while switch with return await case") => {
                return None;
            }
            _ => {}
        }

        let code = code.strip_prefix(b"*").unwrap_or(code).trim_ascii_start();
        let name = code.iter().take_while(|&&byte| is_word(byte) || b".#\"?!".contains(&byte)).count();
        let rest =
            if code.get(name) == Some(&b'[') { after_group(&code[name..]) } else { code[name..].trim_ascii_start() };
        match rest.first()? {
            b'(' | b'<' if self.scope == Scope::Members => Some(Scope::Body),
            b'(' | b'<' => {
                let after = after_group(&rest[rest.iter().position(|&byte| byte == b'(')?..]);
                (is_name(code) && (after.starts_with(b":") || self.has_body && after.is_empty())).then_some(Scope::Body)
            }
            // In an object the value follows the colon, and elsewhere a type does.
            b':' if self.scope == Scope::Body && !is_among(word, "const let var") => function_value(&rest[1..]),
            b':' | b'=' => {
                let equals = rest.windows(2).position(|pair| pair[0] == b'=' && pair[1] != b'>')?;
                function_value(&rest[equals + 1..])
            }
            _ => None,
        }
    }

    /// C, C++, C# and Java put a type where the others have a keyword.
    fn in_c(&self, code: &[u8]) -> Option<Scope> {
        let opening = &code[..code.iter().position(|byte| b"(=;".contains(byte)).unwrap_or(code.len())];
        let words = || opening.split(|&byte| !is_word(byte)).filter(|word| !word.is_empty());
        let has = |keywords: &str| words().any(|word| is_among(word, keywords));
        if is_statement(code) && (self.scope == Scope::Body || !is_among(split_word(code).0, "default new")) {
            return None;
        }
        let (next, is_typed) = (&code[opening.len()..], words().count() > 1);
        let is_function = next.starts_with(b"(") || has("operator");
        let is_type = has("class struct union interface enum record namespace extern");
        // Round brackets in a type's header are a record's, or a macro's.
        let is_plainly_type = next.is_empty()
            || words().rev().nth(1) == Some(b"record")
            || is_among(split_word(code).0, "class namespace");
        if self.has_body && is_type && is_plainly_type {
            return Some(Scope::Members);
        }
        let is_definition = match self.scope {
            Scope::Body => {
                let mut parts = opening.trim_ascii().rsplit(|&byte| byte == b' ');
                let is_name = parts.next().is_some_and(|name| !name.contains(&b'.') && !is_statement(name));
                self.has_body && is_function && is_name && parts.next().is_some()
            }
            _ if is_function => self.has_body || is_typed,
            // A property.
            _ => {
                is_typed && (next.starts_with(b"=>") || self.has_body && (next.is_empty() || self.scope == Scope::Top))
            }
        };
        is_definition.then_some(Scope::Body)
    }
}

/// What the body holds, if a script's value is a function or a class.
fn function_value(value: &[u8]) -> Option<Scope> {
    let value = value.trim_ascii_start();
    let value = if split_word(value).0 == b"async" { split_word(value).1 } else { value };
    let after = match split_word(value) {
        (b"class", _) => return Some(Scope::Members),
        (b"function", _) | (b"", [b'<', ..]) => return Some(Scope::Body),
        (b"", [b'(', ..]) => after_group(value),
        (_, rest) => return rest.starts_with(b"=>").then_some(Scope::Body),
    };
    matches!(after, [b'=', b'>', ..] | [b':', ..]).then_some(Scope::Body)
}

/// What follows the brackets that the code begins with, and their spaces.
fn after_group(code: &[u8]) -> &[u8] {
    let mut open = 0;
    let close = code.iter().position(|byte| {
        open += isize::from(b"([{".contains(byte)) - isize::from(b")]}".contains(byte));
        open == 0
    });
    close.map_or(&[], |close| code[close + 1..].trim_ascii_start())
}
