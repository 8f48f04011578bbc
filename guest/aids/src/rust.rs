//! Rust, by syn.

use crate::Fault;

pub fn parse(text: &str) -> Result<(), Fault> {
    let outcome = syn::parse_file(text).map(drop).map_err(|error| {
        let message = match error.to_string() {
            lexical if lexical.starts_with("cannot parse string") => {
                "a bracket, quote or comment here has no partner, or a token is malformed".into()
            }
            message => message,
        };
        // The end of the input has no place of its own.
        let is_placed = error.span().source_text().is_some();
        if is_placed { Fault::on(error.span().start().line, message) } else { Fault::at(text, text.len(), message) }
    });
    // The lexer keeps every text that it has seen.
    proc_macro2::extra::invalidate_current_thread_spans();
    outcome
}
