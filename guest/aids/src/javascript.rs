//! JavaScript and TypeScript, by Oxc.

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

use crate::Fault;

pub fn parse(path: &str, text: &str) -> Result<(), Fault> {
    let Ok(kind) = SourceType::from_path(path) else { return Ok(()) };
    // Bundlers take JSX in any JavaScript file, and CommonJS is the body of a function.
    let kind = kind.with_jsx(kind.is_javascript());
    let options = ParseOptions { allow_return_outside_function: !kind.is_module(), ..ParseOptions::default() };
    let arena = Allocator::default();
    let parsed = Parser::new(&arena, text, kind).with_options(options).parse();
    if parsed.is_flow_language {
        return Ok(());
    }
    let mut errors = parsed.diagnostics;
    // An engine also refuses a name that is declared twice, and the like. In TypeScript those are type errors.
    if !errors.has_errors() && kind.is_javascript() {
        errors = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program).diagnostics;
    }
    // Of an error's places, the earlier ones say what the last is at odds with.
    let placed = errors.errors().map(|error| (error.labels.iter().map(|label| label.offset()).max(), error));
    let first = placed.min_by_key(|&(at, _)| at);
    first.map_or(Ok(()), |(at, error)| Err(Fault::at(text, at.unwrap_or(0) as usize, error)))
}
