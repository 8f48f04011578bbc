//! What `linux.rs` offers, for other Unix systems.

use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::time::UNIX_EPOCH;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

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

pub fn signal_session(leader: Pid, signal: Signal) {
    let _ = kill_process_group(leader, signal);
}

/// macOS refuses a signal to a group that holds only zombies.
pub fn session_is_alive(leader: Pid) -> bool {
    test_kill_process_group(leader).is_ok()
}
