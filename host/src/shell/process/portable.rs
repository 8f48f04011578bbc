//! What `linux.rs` offers, for other Unix systems. They have no marks, so a command is its process group.

use std::fs::{self, File};
use std::io;
use std::ops::RangeInclusive;
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::time::UNIX_EPOCH;

use rustix::process::{Pid, Signal, test_kill_process_group};

/// # Safety
/// All signals are blocked, and `child` does nothing but make system calls.
pub unsafe fn fork(child: &mut dyn FnMut()) -> io::Result<Pid> {
    // SAFETY: the caller's promise is what a child of a threaded process must keep.
    let pid = unsafe { libc::fork() };
    if pid == 0 {
        child();
        // SAFETY: this runs none of the host's exit handlers.
        unsafe { libc::_exit(127) }
    }
    Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)
}

pub fn close_others_on_exec() {}

pub fn set_mark(_mark: Option<u64>) {}

pub fn exit_notice(_child: Pid) -> io::Result<OwnedFd> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn nameless_file() -> io::Result<File> {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let path = std::env::temp_dir().join(format!("drawknife-{}-{now}", std::process::id()));
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)?;
    fs::remove_file(path)?;
    Ok(file)
}

/// The leader's id names its group, and while it is unreaped no stranger can get that id.
pub fn needs_leader(leader: Pid) -> bool {
    // macOS refuses a signal to a group that holds only zombies.
    test_kill_process_group(leader).is_ok()
}

pub struct Table;

impl Table {
    pub fn open() -> io::Result<Table> {
        Ok(Table)
    }

    pub fn sweep(&mut self, _marks: &RangeInclusive<u64>, leaders: &[Pid], _signal: Option<Signal>) -> bool {
        leaders.iter().copied().any(needs_leader)
    }
}
