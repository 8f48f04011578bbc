//! The WASI calls, on paths that hold no links.

pub(super) mod hidden;
pub(super) mod place;
mod reader;
mod spellings;

pub use place::{Kind, Place, Status};
pub use reader::Reader;
pub use spellings::Spellings;

const SUFFIX: &str = ".drawknife";

/// Whether a name is one of those that a save works under.
pub fn is_temporary(name: &str) -> bool {
    let parts = name.strip_prefix('.').and_then(|name| name.rsplit_once(SUFFIX));
    parts.is_some_and(|(_, purpose)| purpose.is_empty() || purpose.starts_with('~'))
}
