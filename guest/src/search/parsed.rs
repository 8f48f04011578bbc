//! What a pattern's text says, in ripgrep's syntax.

use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, ClassSet, ClassSetItem};
use regex_syntax::hir::Hir;
use regex_syntax::hir::translate::TranslatorBuilder;

use crate::refusal::Refusal;
use crate::text::excerpt;
use crate::text::sieve::Needles;

const MOST_PATTERN_BYTES: usize = 100_000;

/// A pattern before it is compiled, which can take longer than a search with the index.
pub struct Parsed {
    pub hir: Hir,
    pub needles: Needles,
    pub span: Span,
    pub is_ascii: bool,
}

/// What a pattern is matched against.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Span {
    /// Each line, without its ending.
    Line,
    /// The whole text, with CRLF as LF.
    Text,
    /// The whole text as it is, since the pattern names a carriage return.
    Bytes,
}

impl Parsed {
    /// With `multiline` any match may span lines. Without it, only that of a pattern which names a line break.
    pub fn new(pattern: &str, literal: bool, ignore_case: bool, multiline: bool) -> Result<Parsed, Refusal> {
        if pattern.len() > MOST_PATTERN_BYTES {
            return Err(Refusal::TooMuch { what: "bytes of pattern", most: MOST_PATTERN_BYTES });
        }
        let pattern = if literal { regex_syntax::escape(pattern) } else { pattern.into() };
        let tree = ast::parse::Parser::new().parse(&pattern).map_err(bad)?;
        let Ok(span) = ast::visit(&tree, if multiline { Span::Text } else { Span::Line });
        let mut translator = TranslatorBuilder::new();
        translator.utf8(false).multi_line(true).crlf(span != Span::Bytes);
        translator.case_insensitive(ignore_case).dot_matches_new_line(multiline);
        let hir = translator.build().translate(&pattern, &tree).map_err(bad)?;
        Ok(Parsed { needles: Needles::of(&hir), hir, span, is_ascii: pattern.is_ascii() })
    }
}

impl Span {
    fn widen(&mut self, named: &ast::Literal) {
        *self = match named.c {
            '\n' => Span::Text.max(*self),
            '\r' => Span::Bytes,
            _ => *self,
        }
    }
}

/// Widens itself for each line break that a pattern names, unless only to rule it out.
impl ast::Visitor for Span {
    type Output = Span;
    type Err = Infallible;

    fn visit_pre(&mut self, part: &Ast) -> Result<(), Infallible> {
        let is_line_feed = |item: &_| matches!(item, ClassSetItem::Literal(literal) if literal.c == '\n');
        match part {
            Ast::Literal(literal) => self.widen(literal),
            Ast::ClassBracketed(class) if !class.negated => match &class.kind {
                ClassSet::Item(ClassSetItem::Literal(literal)) => self.widen(literal),
                ClassSet::Item(ClassSetItem::Union(union)) if union.items.iter().any(is_line_feed) => {
                    *self = Span::Text.max(*self)
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn finish(self) -> Result<Span, Infallible> {
        Ok(self)
    }
}

pub fn bad(why: impl ToString) -> Refusal {
    Refusal::BadPattern { is_glob: false, why: excerpt(why.to_string().as_bytes(), usize::MAX, 600) }
}
