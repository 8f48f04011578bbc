//! JSON and TOML.

use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};

use crate::Fault;

/// Parts of the paths of files whose readers take trailing commas.
const LENIENT_JSON: [&str; 8] =
    [".jsonc", "tsconfig", "jsconfig", ".vscode/", ".zed/", "devcontainer", "babelrc", "deno.json"];

/// Comments are allowed. A trailing comma is an error, unless comments or the path show a lenient reader.
pub fn parse_json(path: &str, text: &str) -> Result<(), Fault> {
    let has_comments = |allow_trailing_commas| {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas,
            // Python writes and reads these.
            allow_non_finite_numbers: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_extended_string_escapes: false,
        };
        let collect = CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, &options)
            .map_err(|error| Fault::at(text, error.range().start, error.kind()))?;
        Ok(parsed.comments.is_some_and(|comments| !comments.is_empty()))
    };
    let Err(strict) = has_comments(false) else { return Ok(()) };
    if has_comments(true)? || LENIENT_JSON.iter().any(|part| path.contains(part)) { Ok(()) } else { Err(strict) }
}

pub fn parse_toml(text: &str) -> Result<(), Fault> {
    let parsed = toml::de::DeTable::parse(text);
    parsed.map(drop).map_err(|error| Fault::at(text, error.span().map_or(0, |span| span.start), error.message()))
}
