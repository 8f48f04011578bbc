//! Shapes that several dialects have in common.

use crate::protocol::{Call, Reply};
use crate::request::{Parameter, Type, Value};
use crate::tools::{grep::Grep, shell::Bash};
use crate::words;

pub const READ_WITH_TABS: &str = "Read a text file, or view a PNG, JPEG, GIF or WebP image. \
    Each line follows its number and a tab, which are not part of the file. \
    A long file comes in pages, and a final note says how to continue.";

pub const READ_WITH_COLONS: &str = "Read a text file as `N: text` lines (`N: ` is not part of the file), \
    or view a PNG, JPEG, GIF or WebP image. A long file comes in pages, and a final note says how to continue.";

pub const FILE_TYPE: Parameter = Grep::file_type.named("type");
pub const BEFORE: Parameter = Grep::before.named("-B").about("Lines before each match");
pub const AFTER: Parameter = Grep::after.named("-A").about("Lines after each match");
pub const AROUND: Parameter = Grep::context.named("-C");
pub const DASH_I: Parameter = Grep::ignore_case.named("-i").about("Ignore case");

pub const TIMEOUT_MS: Parameter = Bash::timeout_ms.named("timeout");
/// The host shows the command itself.
pub const DESCRIPTION: Parameter =
    Parameter::unused("description", Type::Text).about("What the command does, in a few words");

/// A reply that is one JSON object, which therefore holds the call's notes too.
pub fn json_reply(call: &mut Call, mut result: Value) -> Reply {
    let notes = words::notes(call.workspace.take_notes(), call.names, call.view.budget / 4);
    if !notes.is_empty() {
        result["note"] = notes.into();
    }
    result.to_string().into()
}
