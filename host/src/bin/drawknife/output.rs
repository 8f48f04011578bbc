//! Printing that is safe for a terminal, and for a reader that has gone.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use drawknife::printable_lines;

use crate::Result;

/// The exit code after a fault of the command's own.
pub const MISUSE: u8 = 2;

/// Reports such a fault on stderr.
pub fn complain(error: &impl ToString) {
    let _ = writeln!(io::stderr(), "drawknife: {}", printable_lines(&error.to_string()));
}

/// Prints whole lines to stdout: byte for byte, except at a terminal.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let text = if stdout.is_terminal() { Cow::Owned(printable_lines(text)) } else { Cow::Borrowed(text) };
    let end = if text.ends_with('\n') { "" } else { "\n" };
    checked(stdout.write_all([&text, end].concat().as_bytes()))
}

/// The outcome of writing to stdout. A reader that left early, as `head` does, is no failure.
pub fn checked(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to stdout: {error}").into())
        }
        _ => Ok(()),
    }
}
