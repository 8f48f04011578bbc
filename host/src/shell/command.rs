//! The text of a command. It comes from the caller, so that nothing in the sandbox can choose what runs.

use serde_json::{Map, Value};

use crate::Reply;
use crate::sandbox::BashOptions;

/// The argument named `command` or `cmd`, in any case and with any `_` or `-`, which is how the guest reads names.
/// If there is nothing to run, the reply is given instead.
pub fn command(arguments: &str, options: &BashOptions) -> Result<String, Reply> {
    if let Some(answer) = &options.answer {
        return Err(Reply::ok(answer));
    }
    let arguments: Map<_, _> =
        serde_json::from_str(arguments.trim_start_matches('\u{feff}').trim()).unwrap_or_default();
    let mut texts = arguments.into_iter().filter_map(|(name, value)| {
        match (name.replace(['_', '-'], "").to_ascii_lowercase().as_str(), value) {
            ("command" | "cmd", Value::String(text)) => Some(text),
            _ => None,
        }
    });
    let text = texts.next().filter(|first| texts.all(|other| other == *first));
    text.ok_or_else(|| Reply::error("[command is required, once, as a string]"))
}
