//! The words for what confinement stopped.

use std::fmt;

const DENIED: &str = "[commands may write only in the workspace and /tmp; if a write elsewhere was denied and is \
    needed, ask the user to start drawknife with --allow-write DIR]";

/// The refusal to run a command that cannot be confined, with the cause.
pub struct Unconfinable(pub String);

impl fmt::Display for Unconfinable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "nothing was run, because this system cannot confine commands: {}; to run them without confinement, \
            ask the user to start drawknife with --bash unconfined",
            &self.0[..self.0.floor_char_boundary(500)]
        )
    }
}

/// A hint, if the output has the words of a write that Landlock refused.
pub fn denial(output: &[&str]) -> Option<String> {
    let denied = |text: &&str| {
        let signs = ["ermission denied", "EACCES", "AccessDeniedException", "cross-device link"];
        let mut found = signs.iter().flat_map(|sign| text.split(sign).skip(1));
        // `Permission denied (publickey)` is ssh.
        found.any(|after| !after.starts_with(" (publickey"))
    };
    output.iter().any(denied).then(|| DENIED.to_owned())
}
