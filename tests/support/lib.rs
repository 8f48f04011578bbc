//! What the tests share: scratch workspaces, the built binary and an MCP client for it.

mod files;
mod mcp;
pub mod race;
pub mod scenario;
mod state;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use files::{Entry, Scratch, Snapshot, content};
pub use mcp::Mcp;

/// How long a test waits for something that should happen at once. Generous, since it only tells a hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The `drawknife` binary: `DRAWKNIFE_BIN`, or the one that cargo built beside the tests.
pub fn binary() -> PathBuf {
    let beside = || std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("drawknife");
    let path = std::env::var_os("DRAWKNIFE_BIN").map_or_else(beside, PathBuf::from);
    assert!(path.is_file(), "{} is missing; scripts/test builds it", path.display());
    path
}

/// Waits until `happened` is true, and fails the test if it never is.
#[track_caller]
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !happened() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The text of a reply that must be a success.
#[track_caller]
pub fn ok(reply: drawknife::Reply) -> String {
    assert!(!reply.is_error, "expected a success, got: {}", reply.text);
    reply.text
}

/// The text of a reply that must be an error.
#[track_caller]
pub fn refused(reply: drawknife::Reply) -> String {
    assert!(reply.is_error, "expected an error, got: {}", reply.text);
    reply.text
}
