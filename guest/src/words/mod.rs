//! Everything that a model is told, in its dialect's names: results, notes and refusals.

mod changes;
pub mod history;
mod listing;
mod miss;
mod notes;
mod read;
mod refusal;

pub use changes::{anchored, batch, edited, patched, written};
pub use listing::listed;
pub use notes::notes;
pub use read::shown;
pub use refusal::refusal;
