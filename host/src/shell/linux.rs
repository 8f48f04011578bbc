//! All that the shell needs from Linux in particular. `portable.rs` stands in for it elsewhere.

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open, pidfd_send_signal};

/// Runs `child` in a new process, which exits if it returns. Like `posix_spawn`, this lends the
/// host's memory to the child until it executes a program, so the cost does not grow with the host.
///
/// # Safety
/// All signals are blocked, and `child` does nothing but make system calls.
pub unsafe fn fork(mut child: &mut dyn FnMut()) -> io::Result<Pid> {
    extern "C" fn start(child: *mut c_void) -> c_int {
        // SAFETY: this is the pointer passed below, and its owner is suspended.
        unsafe { (*child.cast::<&mut dyn FnMut()>())() };
        127
    }
    let mut stack = Vec::<u128>::with_capacity(4096);
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: CLONE_VFORK suspends this thread for as long as the child uses `stack` and `child`.
    let pid = unsafe { libc::clone(start, top.cast(), flags, (&raw mut child).cast()) };
    Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)
}

/// Keeps descriptors that the host inherited from reaching a command. Safe to call inside [`fork`].
pub fn close_others_on_exec() {
    // SAFETY: the call only sets a flag on descriptors. Kernels too old for it cannot confine either.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// A descriptor that becomes readable when a child exits.
pub fn exit_notice(child: Pid) -> io::Result<OwnedFd> {
    Ok(pidfd_open(child, PidfdFlags::empty())?)
}

pub fn nameless_file() -> io::Result<File> {
    Ok(memfd_create(c"command", MemfdFlags::CLOEXEC)?.into())
}

/// Signals the leader's group, and the processes that `timeout` or `set -m` moved to groups beside it.
pub fn signal_session(leader: Pid, signal: Signal) {
    let _ = kill_process_group(leader, signal);
    for pid in members(leader) {
        // The handle is taken before the check, so both are about the same process.
        let Ok(handle) = pidfd_open(pid, PidfdFlags::empty()) else { continue };
        if is_in(libc::getsid, pid, leader) && !is_in(libc::getpgid, pid, leader) {
            let _ = pidfd_send_signal(handle, signal);
        }
    }
}

/// Whether any process but the leader runs in its session.
pub fn session_is_alive(leader: Pid) -> bool {
    // A simple command forks nothing. If no process at all is newer than it, there is no need to search.
    let newest = fs::read_to_string("/proc/sys/kernel/ns_last_pid").ok().and_then(|pid| pid.trim().parse().ok());
    // Twice, because a process that forks and exits during one search hides its child from it.
    newest != Some(leader.as_raw_pid()) && (0..2).any(|_| members(leader).any(is_running))
}

fn members(leader: Pid) -> impl Iterator<Item = Pid> {
    let pids =
        fs::read_dir("/proc").into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter_map(Pid::from_raw).filter(move |&pid| pid != leader && is_in(libc::getsid, pid, leader))
}

// rustix's versions of these calls assume an id above 0, which kernel threads do not have.
fn is_in(id_of: unsafe extern "C" fn(libc::pid_t) -> libc::pid_t, pid: Pid, leader: Pid) -> bool {
    // SAFETY: getsid and getpgid touch no memory.
    unsafe { id_of(pid.as_raw_pid()) == leader.as_raw_pid() }
}

/// False for a zombie, which stays for ever in a container whose first process does not reap.
fn is_running(pid: Pid) -> bool {
    let stat = match fs::read(format!("/proc/{}/stat", pid.as_raw_pid())) {
        Ok(stat) => stat,
        Err(error) => return !matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)),
    };
    let after_name = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
    let mut fields = after_name.trim_ascii().split(|&byte| byte == b' ');
    // A process whose first thread alone has exited shows as a zombie too, but with more threads.
    let (state, threads) = (fields.next(), fields.nth(16));
    !matches!((state, threads), (Some(b"Z" | b"X"), Some(b"0" | b"1")))
}
