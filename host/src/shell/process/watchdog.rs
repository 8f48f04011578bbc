//! A small process that ends the commands if the host dies with no chance to.
//!
//! It is a shell script, because a library has no program of its own to start, and a fork would keep the host's memory.

use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;

use rustix::process::{Pid, WaitIdOptions};

use super::spawn::{self, Plan, variable};
use super::system;
use crate::shell::refusal::Refusal;

pub struct Watchdog {
    pid: Pid,
    /// The system closes this when the host dies, which is what the script waits for.
    _leash: PipeWriter,
    groups: File,
}

impl Watchdog {
    /// Each mark is `prefix` and nine more digits.
    pub fn start(prefix: u64) -> Result<Watchdog, Refusal> {
        let ((stdin, leash), groups) = (io::pipe()?, system::nameless_file()?);
        let null = File::options().write(true).open("/dev/null")?;
        let plan = Plan {
            // Not from PATH, where a command may have put something, since this runs unconfined.
            // The arguments have no word that a `pkill -f` for the host or for a command would find.
            arguments: &[c"/bin/sh", c"-c", c"$_0 \"$_1\""],
            environment: &[
                variable("_0", "eval")?,
                variable("_1", include_str!("watchdog.sh"))?,
                variable("PREFIX", prefix.to_string())?,
            ],
            folder: c"/",
            stdio: [stdin.as_fd(), groups.as_fd(), null.as_fd()],
            terminal: false,
            inherit: &[],
            permit: None,
        };
        Ok(Watchdog { pid: spawn::spawn(&plan, None)?, _leash: leash, groups })
    }

    pub fn is_running(&self) -> bool {
        spawn::is_running(self.pid)
    }

    /// Replaces the list of process groups to end.
    pub fn guard(&self, leaders: impl Iterator<Item = Pid>) {
        let line: String = leaders.map(|leader| format!("{} ", leader.as_raw_pid())).collect();
        // The script reads one line, so the rest of a longer list does no harm.
        let _ = self.groups.write_all_at((line + "\n").as_bytes(), 0);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        spawn::kill(self.pid);
        let _ = spawn::wait(self.pid, WaitIdOptions::empty());
    }
}
