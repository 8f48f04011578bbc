//! The file logic of drawknife. It always runs as WebAssembly, behind one of the worlds in `worlds/`.
//!
//! A call comes into a [`Session`], which finds the tool in its dialect (`dialects`), decodes the
//! arguments (`protocol`) and runs it (`tools`, `search`). A tool reads through `workspace`, the only
//! code that calls WASI, and works things out with `text`, which is pure. Every change is a plan that
//! one function saves. Every failure is a `refusal`, put into the dialect's words in one place.

mod dialects;
mod imports;
mod protocol;
mod refusal;
mod search;
mod session;
mod tools;
mod workspace;

pub use drawknife_text as text;
pub use imports::{IgnoreFiles, Imports, Staging, Watcher};
pub use protocol::{Format, Image, Reply, Role};
pub use session::{Session, Settings, Shell};
pub use tools::shell::{BashOptions, JobOptions};
pub use tools::{Edited, Written};

pub use bindings::wasi;

mod bindings {
    wit_bindgen::generate!({ path: "../wit", world: "drawknife:tools/imports", generate_all });
}
