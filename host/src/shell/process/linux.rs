//! All that the shell needs from Linux in particular. `portable.rs` stands in for it elsewhere.
//!
//! A command's mark is its soft limit on file locks. Linux has ignored that limit since 2.4, but every descendant
//! inherits it, whatever session, parent or environment it takes, and other processes can read it.

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::ops::RangeInclusive;
use std::os::fd::OwnedFd;
use std::{io, ptr};

use rustix::fs::{Dir, MemfdFlags, memfd_create};
use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, Signal, geteuid, getrlimit, kill_process, pidfd_open, setrlimit,
};

/// Runs `child` in a new process, which exits if it returns. Like `posix_spawn`, this lends the
/// host's memory to the child until it executes a program, so the cost does not grow with the host.
///
/// With it `bash echo` takes 0.9 ms. With `std::process::Command`, which must fork to confine a child, it takes 1.4.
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

/// Marks the calling process, or takes its mark away. Safe to call inside [`fork`].
pub fn set_mark(mark: Option<u64>) {
    let maximum = getrlimit(Resource::Locks).maximum;
    // Under a hard limit this fails, and the command is known only by its session.
    let _ = setrlimit(Resource::Locks, Rlimit { current: mark.or(maximum), maximum });
}

pub fn exit_notice(child: Pid) -> io::Result<OwnedFd> {
    Ok(pidfd_open(child, PidfdFlags::empty())?)
}

pub fn nameless_file() -> io::Result<File> {
    Ok(memfd_create(c"drawknife", MemfdFlags::CLOEXEC)?.into())
}

/// Whether a shell that has exited must stay unreaped, so that its children can be found. Here marks find them.
pub fn needs_leader(_leader: Pid) -> bool {
    false
}

/// The system's list of processes. It stays open, so that a search needs no free descriptor.
pub struct Table(Dir);

impl Table {
    pub fn open() -> io::Result<Table> {
        Ok(Table(Dir::new(File::open("/proc")?)?))
    }

    /// Whether any process but the leaders runs with one of the marks, or in a leader's session.
    /// Those that a signal to the leaders' groups would miss get `signal`.
    pub fn sweep(&mut self, marks: &RangeInclusive<u64>, leaders: &[Pid], signal: Option<Signal>) -> bool {
        // rustix's versions of these calls assume an id above 0, which kernel threads do not have.
        let follows_leader = |id_of: unsafe extern "C" fn(libc::pid_t) -> libc::pid_t, pid: Pid| {
            // SAFETY: getsid and getpgid touch no memory.
            let id = unsafe { id_of(pid.as_raw_pid()) };
            leaders.iter().any(|leader| leader.as_raw_pid() == id)
        };
        self.0.rewind();
        let pids =
            self.0.by_ref().filter_map(|entry| Pid::from_raw(entry.ok()?.file_name().to_str().ok()?.parse().ok()?));
        let mut found = false;
        for pid in pids.filter(|pid| !leaders.contains(pid)) {
            if follows_leader(libc::getsid, pid) || mark_of(pid).is_some_and(|mark| marks.contains(&mark)) {
                found = found || is_running(pid);
                if let Some(signal) = signal.filter(|_| !follows_leader(libc::getpgid, pid)) {
                    let _ = kill_process(pid, signal);
                }
            }
        }
        found
    }
}

fn mark_of(pid: Pid) -> Option<u64> {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: with no new limit, the call only fills `limit`.
    if unsafe { libc::prlimit64(pid.as_raw_pid(), libc::RLIMIT_LOCKS, ptr::null(), &mut limit) } == 0 {
        return Some(limit.rlim_cur);
    }
    // In a container root may not ask that of another user's process, but may signal it.
    let limits = geteuid().is_root().then(|| fs::read_to_string(format!("/proc/{}/limits", pid.as_raw_pid())))?.ok()?;
    limits.split_once("Max file locks")?.1.split_whitespace().next()?.parse().ok()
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
