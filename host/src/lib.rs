//! The file and shell tools of a coding agent: read, write, edit, search and bash.
//!
//! The file logic runs as a WebAssembly component that can reach only the workspace. An edit
//! changes exactly what was asked or nothing, and every refusal says what to do next.
//!
//! ```
//! use drawknife::{Format, Options, Tools};
//!
//! # let folder = std::env::temp_dir().join(format!("drawknife-doc-{}", std::process::id()));
//! # std::fs::create_dir_all(&folder)?;
//! # unsafe { std::env::set_var("XDG_STATE_HOME", folder.join("state")) };
//! let tools = Tools::open(Options::new(&folder))?;
//! let definitions = tools.definitions(Format::Anthropic); // for the model
//!
//! tools.call("write", r#"{"path": "app.py", "content": "retries = 1\n"}"#);
//! let reply = tools.call("edit", r#"{"path": "app.py", "old_text": "= 1", "new_text": "= 3"}"#);
//! assert_eq!(reply.text, "[edited app.py: replaced 1 occurrence at line 1]");
//! # std::fs::remove_dir_all(&folder)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Tools::call`] blocks. [`Tools::start`] gives a [`Call`] to await or cancel.

#![deny(missing_docs)]

mod call;
mod confine;
mod conversation;
mod export;
mod grants;
mod options;
mod printable;
mod queue;
mod reply;
mod sandbox;
mod search;
mod shell;
mod tools;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use call::Call;
pub use export::{AIDS_COMPONENT, COMMAND_COMPONENT, HOSTED_COMPONENT, PLUGIN_COMPONENT, export};
pub use options::{Bash, Options};
pub use printable::{printable, printable_lines};
pub use reply::{Image, Reply};
pub use tools::{Error, Format, Tools, Work};

/// A panic on one thread must not fail every later call, so a poisoned lock is taken as it is.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a panic into an error, so that it ends one call and no other.
fn contained<T>(work: impl FnOnce() -> wasmtime::Result<T>) -> wasmtime::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(wasmtime::format_err!("it met a bug in drawknife")))
}

/// Runs the manual's Rust example as a test.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
