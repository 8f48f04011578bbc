//! Starts a process in a session of its own, and signals that session safely.
//!
//! `std::process::Command` would have to fork the whole host to do this, which costs as much as
//! a short command, and `posix_spawn` cannot confine the child alone.

use std::convert::Infallible;
use std::ffi::{CStr, CString, c_char};
use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::{mem, ptr};

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, waitid};

use super::refusal::Refusal;
use super::run::End;
use super::system;
use crate::confine::{Permit, Unconfinable};

pub struct Plan<'a> {
    pub program: &'a CStr,
    pub arguments: &'a [&'a CStr],
    pub environment: &'a [&'a CStr],
    pub folder: &'a CStr,
    /// A descriptor to pass on under its own number.
    pub inherit: Option<BorrowedFd<'a>>,
    pub permit: &'a Permit,
}

pub struct Child {
    pub group: Group,
    /// Stdout and stderr.
    pub pipes: [PipeReader; 2],
    /// Readable once the process has exited.
    pub exit: OwnedFd,
}

pub fn spawn(plan: &Plan) -> Result<Child, Refusal> {
    let stdin = File::open("/dev/null")?;
    let ((stdout, to_stdout), (stderr, to_stderr), (mut failure, to_failure)) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let (arguments, environment) = (pointers(plan.arguments), pointers(plan.environment));

    let mut child = || {
        let confined = plan.permit.enter();
        let confining = confined.is_err();
        let stdio = [stdin.as_fd(), to_stdout.as_fd(), to_stderr.as_fd()];
        let Err(error) = confined.and_then(|()| execute(plan, stdio, &arguments, &environment));
        let _ = rustix::io::write(&to_failure, &[confining.into(), error.raw_os_error().unwrap_or(0) as u8]);
    };
    // No handler of ours may run in the child.
    let mask = set_signal_mask(signal_set(libc::sigfillset));
    // SAFETY: `child` only makes system calls; it neither allocates, locks nor panics.
    let leader = unsafe { system::fork(&mut child) };
    set_signal_mask(mask);
    let leader = leader?;
    let group = Group(Some(leader));

    drop(to_failure);
    let mut report = [0; 2];
    if failure.read_exact(&mut report).is_ok() {
        let error = io::Error::from_raw_os_error(report[1].into());
        return Err(if report[0] == 1 {
            Refusal::CannotConfine(Unconfinable(error.to_string()))
        } else {
            error.into()
        });
    }
    let exit = system::exit_notice(leader).or_else(|_| exit_notice_by_thread(leader))?;
    Ok(Child { group, pipes: [stdout, stderr], exit })
}

/// The child's side: returns only if it fails.
fn execute(
    plan: &Plan,
    [stdin, stdout, stderr]: [BorrowedFd; 3],
    arguments: &[*const c_char],
    environment: &[*const c_char],
) -> io::Result<Infallible> {
    // A new session has no terminal.
    rustix::process::setsid()?;
    rustix::process::chdir(plan.folder)?;
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    rustix::stdio::dup2_stderr(stderr)?;
    system::close_others_on_exec();
    if let Some(fd) = plan.inherit {
        fcntl_setfd(fd, FdFlags::empty())?;
    }
    for signal in 1..=64 {
        // SAFETY: the child has its own table of handlers. A number that is no signal is refused.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    set_signal_mask(signal_set(libc::sigemptyset));
    // SAFETY: both lists end in null, and point into strings that `plan` borrows.
    unsafe { libc::execve(plan.program.as_ptr(), arguments.as_ptr(), environment.as_ptr()) };
    Err(io::Error::last_os_error())
}

fn pointers(strings: &[&CStr]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

pub fn c_string(bytes: impl Into<Vec<u8>>) -> Result<CString, Refusal> {
    CString::new(bytes).map_err(|_| Refusal::Nul)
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

fn exit_notice_by_thread(pid: Pid) -> io::Result<OwnedFd> {
    let (notice, held) = io::pipe()?;
    std::thread::Builder::new().spawn(move || {
        let _ = wait(pid, WaitIdOptions::NOWAIT);
        drop(held);
    })?;
    Ok(notice.into())
}

fn wait(pid: Pid, options: WaitIdOptions) -> rustix::io::Result<Option<WaitIdStatus>> {
    retry_on_intr(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | options))
}

/// A shell and the processes that it started.
///
/// The shell is not reaped while any of them lives. Until then the system cannot give its id to
/// another process, and afterwards the id is forgotten, so a signal never reaches a stranger.
pub struct Group(Option<Pid>);

impl Group {
    /// How the shell, which has exited, ended.
    pub fn status(&mut self) -> End {
        let Some(Ok(Some(status))) = self.0.map(|leader| wait(leader, WaitIdOptions::NOWAIT)) else {
            self.0 = None;
            return End::Unknown;
        };
        status.exit_status().map(End::Exit).or(status.terminating_signal().map(End::Signal)).unwrap_or(End::Unknown)
    }

    pub fn signal(&self, signal: Signal) {
        if let Some(leader) = self.0 {
            system::signal_session(leader, signal);
        }
    }

    /// Whether anything outlives the shell, which has exited.
    pub fn is_alive(&self) -> bool {
        self.0.is_some_and(system::session_is_alive)
    }

    /// Reaps the shell, after which no signal is sent.
    pub fn release(&mut self) {
        let _ = self.0.take().map(|leader| wait(leader, WaitIdOptions::empty()));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        self.release();
    }
}
