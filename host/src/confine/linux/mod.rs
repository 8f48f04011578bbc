//! Enforces a policy on Linux: files by Landlock (`rules`), helped by mounts (`covers`), and the network by seccomp.

mod covers;
mod network;
mod rules;

use std::ffi::CString;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use rustix::thread::{CapabilitySet, capabilities, set_capabilities, set_no_new_privs};

use super::places::is_under;
use super::policy::Policy;
use covers::Covers;
use network::Loopback;

/// Each child enters them for itself. If a thread of the host did and started the children, they
/// would share that thread's Landlock domain, which lets them trace it and so reach the host's memory.
pub struct Restrictions {
    ruleset: OwnedFd,
    covers: Option<Covers>,
    obstacles: Vec<PathBuf>,
    loopback: Option<Loopback>,
}

impl Restrictions {
    /// The error says why this system cannot confine.
    pub fn new(policy: &Policy) -> Result<Restrictions, String> {
        let (mut inside, mut unreadable): (Vec<_>, Vec<_>) =
            policy.hidden.paths.iter().cloned().partition(|path| is_under(path, &policy.writable));
        inside.retain(|path| path.exists());
        let covers = Covers::new(&inside, &policy.hidden.except, &policy.read_only);
        let mut obstacles = Vec::new();
        if covers.is_none() {
            obstacles = [&inside[..], &policy.read_only].concat();
            unreadable.extend(inside);
        }
        let ruleset = rules::ruleset(policy, &unreadable, &obstacles)?;
        let loopback = (!policy.network).then(Loopback::new).transpose().map_err(|error| error.to_string())?;
        Ok(Restrictions { ruleset, covers, obstacles, loopback })
    }

    pub fn wrapper(&self) -> &[CString] {
        &[]
    }

    /// Guarded paths in writable folders, where the price is that no folder above them can gain or lose an entry.
    pub fn obstacles(&self) -> &[PathBuf] {
        &self.obstacles
    }

    pub fn enter(&self) -> io::Result<()> {
        self.covers.as_ref().map_or(Ok(()), Covers::enter)?;
        // This also keeps root from regaining, with its next program, what it gives up below.
        set_no_new_privs(true)?;
        self.give_up_capabilities()?;
        self.loopback.as_ref().map_or(Ok(()), Loopback::enter)?;
        // SAFETY: the call takes a descriptor and flags, and touches no memory.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.ruleset.as_raw_fd(), 0) }).map(drop)
    }

    fn give_up_capabilities(&self) -> io::Result<()> {
        // With any of these, root reads the host's variables and memory in spite of Landlock.
        let mut lost = CapabilitySet::SYS_ADMIN
            | CapabilitySet::PERFMON
            | CapabilitySet::SYS_RAWIO
            | CapabilitySet::SYS_MODULE
            | CapabilitySet::BPF;
        if self.loopback.is_some() {
            lost |= CapabilitySet::NET_RAW | CapabilitySet::NET_ADMIN;
        }
        let mut held = capabilities(None)?;
        if held.permitted.intersects(lost) {
            for set in [&mut held.effective, &mut held.permitted, &mut held.inheritable] {
                set.remove(lost);
            }
            set_capabilities(None, held)?;
        }
        Ok(())
    }
}

/// The result of a call to libc.
fn checked(result: impl Into<i64>) -> io::Result<i32> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        result => Ok(result as i32),
    }
}
