//! Starts a process in a session of its own, and learns how it ends.

use std::convert::Infallible;
use std::ffi::{CStr, CString, OsStr, c_char};
use std::io::{self, Read};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::{mem, ptr};

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, kill_process, waitid};

use super::system;
use crate::confine::{Permit, Unconfinable};
use crate::shell::refusal::Refusal;

pub struct Plan<'a> {
    /// The first is the program's path.
    pub arguments: &'a [&'a CStr],
    /// Each is `NAME=value`.
    pub environment: &'a [CString],
    pub folder: &'a CStr,
    pub stdio: [BorrowedFd<'a>; 3],
    /// Whether stdin becomes the session's terminal. Otherwise it has none.
    pub terminal: bool,
    /// Descriptors to pass on under their own numbers.
    pub inherit: &'a [BorrowedFd<'a>],
    pub permit: Option<&'a Permit>,
}

/// The process carries `mark`, or none even if the host has one.
pub fn spawn(plan: &Plan, mark: Option<u64>) -> Result<Pid, Refusal> {
    let (mut failure, to_failure) = io::pipe()?;
    let (arguments, environment) = (pointers(plan.arguments), pointers(plan.environment));

    let program = arguments[0];
    let mut child = || {
        system::set_mark(mark);
        let mut confining = false;
        let Err(error) = prepare(plan).and_then(|()| -> io::Result<Infallible> {
            plan.permit.map_or(Ok(()), Permit::enter).inspect_err(|_| confining = true)?;
            // SAFETY: both lists end in null, and point into strings that `plan` borrows.
            unsafe { libc::execve(program, arguments.as_ptr(), environment.as_ptr()) };
            Err(io::Error::last_os_error())
        });
        let _ = rustix::io::write(&to_failure, &[confining.into(), error.raw_os_error().unwrap_or(0) as u8]);
    };
    // No handler of ours may run in the child.
    let mask = set_signal_mask(signal_set(libc::sigfillset));
    // SAFETY: `child` only makes system calls; it neither allocates, locks nor panics.
    let pid = unsafe { system::fork(&mut child) };
    set_signal_mask(mask);
    let pid = pid?;

    drop(to_failure);
    let mut report = [0; 2];
    if failure.read_exact(&mut report).is_err() {
        return Ok(pid);
    }
    let _ = wait(pid, WaitIdOptions::empty());
    let error = io::Error::from_raw_os_error(report[1].into());
    Err(if report[0] == 1 { Unconfinable(error.to_string()).into() } else { error.into() })
}

/// Gives the child its session, folder and descriptors, and the signals of a fresh process.
fn prepare(plan: &Plan) -> io::Result<()> {
    let [stdin, stdout, stderr] = plan.stdio;
    rustix::process::setsid()?;
    if plan.terminal {
        rustix::process::ioctl_tiocsctty(stdin)?;
    }
    rustix::process::chdir(plan.folder)?;
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    rustix::stdio::dup2_stderr(stderr)?;
    system::close_others_on_exec();
    for fd in plan.inherit {
        fcntl_setfd(fd, FdFlags::empty())?;
    }
    for signal in 1..=64 {
        // SAFETY: the child has its own table of handlers. A number that is no signal is refused.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    set_signal_mask(signal_set(libc::sigemptyset));
    Ok(())
}

fn pointers(strings: &[impl AsRef<CStr>]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ref().as_ptr()).chain([ptr::null()]).collect()
}

pub fn c_string(bytes: impl Into<Vec<u8>>) -> Result<CString, Refusal> {
    CString::new(bytes).map_err(|_| Refusal::Nul)
}

/// An entry of an environment.
pub fn variable(name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Result<CString, Refusal> {
    c_string([name.as_ref().as_bytes(), b"=", value.as_ref().as_bytes()].concat())
}

fn signal_set(fill: unsafe extern "C" fn(*mut libc::sigset_t) -> libc::c_int) -> libc::sigset_t {
    // SAFETY: a set is plain bits, and `fill` is sigfillset or sigemptyset.
    unsafe {
        let mut set = mem::zeroed();
        fill(&mut set);
        set
    }
}

/// Sets this thread's mask, and gives the old one.
fn set_signal_mask(mask: libc::sigset_t) -> libc::sigset_t {
    let mut old = mask;
    // SAFETY: both are valid sets.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &mask, &mut old) };
    old
}

/// A host may inherit an ignored SIGCHLD, under which the system throws exit statuses away.
pub fn keep_exit_statuses() {
    // SAFETY: a `sigaction` is plain data, and the default replaces no handler.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        if libc::sigaction(libc::SIGCHLD, ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN {
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        }
    }
}

/// A descriptor that becomes readable when a child exits.
pub fn exit_notice(child: Pid) -> io::Result<OwnedFd> {
    system::exit_notice(child).or_else(|_| {
        let (notice, held) = io::pipe()?;
        std::thread::Builder::new().spawn(move || {
            let _ = wait(child, WaitIdOptions::NOWAIT);
            drop(held);
        })?;
        Ok(notice.into())
    })
}

pub fn is_running(child: Pid) -> bool {
    matches!(wait(child, WaitIdOptions::NOWAIT | WaitIdOptions::NOHANG), Ok(None))
}

/// Kills a child and waits for that, but does not reap it.
pub fn kill(child: Pid) {
    if is_running(child) && kill_process(child, Signal::KILL).is_ok() {
        let _ = wait(child, WaitIdOptions::NOWAIT);
    }
}

/// Waits for a child's exit, and reaps it unless the options say otherwise.
pub fn wait(child: Pid, options: WaitIdOptions) -> rustix::io::Result<Option<WaitIdStatus>> {
    retry_on_intr(|| waitid(WaitId::Pid(child), WaitIdOptions::EXITED | options))
}
