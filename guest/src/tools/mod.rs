//! The tools, one a file. Each takes the workspace and a request, and gives a result or a refusal.
//! None knows of JSON, dialects or the session.

pub mod anchor_edit;
pub mod apply_patch;
mod batch;
pub mod edit;
pub mod find;
pub mod grep;
pub mod ls;
pub mod multi_edit;
pub mod notebook_edit;
pub mod parallel_edit;
pub mod read;
pub mod shell;
pub mod undo;
pub mod write;
