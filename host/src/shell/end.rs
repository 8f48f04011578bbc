//! How a command ended, and the words for it.

use std::fmt;
use std::time::Duration;

use rustix::process::WaitIdStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exit(i32),
    Signal(i32),
    TimedOut(Duration),
    Cancelled,
    /// By the `job` tool.
    Killed,
    /// With the host.
    Closed,
    /// Something else in this process collected the exit status, or the thread that watched it panicked.
    Unknown,
}

impl From<WaitIdStatus> for End {
    fn from(status: WaitIdStatus) -> End {
        status.exit_status().map(End::Exit).or(status.terminating_signal().map(End::Signal)).unwrap_or(End::Unknown)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            End::Exit(code) => write!(f, "exit code {code}"),
            End::Signal(number) => write!(f, "ended by signal {number}{}", signal_name(number)),
            End::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_millis() as f64 / 1000.0),
            End::Cancelled => f.write_str("cancelled"),
            End::Killed => f.write_str("killed"),
            End::Closed => f.write_str("stopped, because the tools were closed"),
            End::Unknown => f.write_str("ended, but its exit code was lost"),
        }
    }
}

fn signal_name(number: i32) -> &'static str {
    match number {
        libc::SIGHUP => ", SIGHUP",
        libc::SIGINT => ", SIGINT",
        libc::SIGILL => ", SIGILL",
        libc::SIGABRT => ", SIGABRT",
        libc::SIGBUS => ", SIGBUS",
        libc::SIGFPE => ", SIGFPE",
        libc::SIGKILL => ", SIGKILL",
        libc::SIGSEGV => ", SIGSEGV",
        libc::SIGPIPE => ", SIGPIPE",
        libc::SIGTERM => ", SIGTERM",
        libc::SIGXFSZ => ", SIGXFSZ",
        _ => "",
    }
}
