//! Quick ways to tell that a pattern cannot match some text. None of them decides that it does.

mod filters;
mod finder;
mod needles;

pub use filters::{BLOCK_BYTES, Filter, Filters, OVERLAP_BYTES, Passed};
pub use finder::Finder;
pub use needles::Needles;
