//! The file logic of drawknife. It always runs as WebAssembly, behind one of the worlds in `worlds/`.
//!
//! A call comes into a [`Session`], which finds the tool in its dialect (`dialects`) and checks the arguments
//! (`protocol`). The dialect maps them to a `request`, gives that to one of the `tools`, and renders the result or
//! the `refusal` with `words`. A tool works through `workspace`, the only code that calls WASI, and with `text`,
//! which is pure.

mod change;
mod dialects;
mod imports;
mod note;
mod protocol;
mod refusal;
mod request;
mod search;
mod session;
mod settings;
mod tools;
pub mod typed;
mod view;
mod words;
mod workspace;

pub use bindings::exports::drawknife::tools::agent::{
    BashOptions, Format, Image, JobOptions, Kind, Reply, Settings, Shell,
};
pub use bindings::wasi;
pub use drawknife_text as text;
pub use imports::{Aids, Facts, IgnoreFiles, Imports, Staging, Store, Unaided, Watcher};
pub use search::Venue;
pub use session::Session;

/// The imports of every world, and the types of `agent`. A world exports that for itself.
mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package drawknife:library; world library {
            include drawknife:tools/imports@0.1.0;
            export drawknife:tools/agent@0.1.0;
        }",
        generate_all,
        pub_export_macro: true,
    });
}
