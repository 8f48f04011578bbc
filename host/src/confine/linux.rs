//! Confinement by Landlock.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, path_beneath_rules,
};

/// A Landlock ruleset that forbids writing anywhere but under some paths.
///
/// Each child enters it for itself. If a thread of the host entered it and started the children,
/// they would share that thread's domain, which lets them trace it and so reach the host's memory.
pub struct Restrictions(OwnedFd);

impl Restrictions {
    /// Paths that do not exist are skipped. The error says why this system cannot confine.
    pub fn new(writable: &[PathBuf]) -> Result<Restrictions, String> {
        let missing = || "it needs Linux 5.19 or later with Landlock enabled".to_owned();
        match ruleset(writable) {
            Ok(ruleset) => ruleset.map(Restrictions).ok_or_else(missing),
            Err(RulesetError::HandleAccesses(_)) => Err(missing()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Confines the calling process for good.
    pub fn enter(&self) -> io::Result<()> {
        rustix::thread::set_no_new_privs(true)?;
        // SAFETY: the call takes a descriptor and flags, and touches no memory.
        match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

fn ruleset(writable: &[PathBuf]) -> Result<Option<OwnedFd>, RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    // A new device node would be a way to write to the disk beneath everything.
    let granted = writes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let ruleset = Ruleset::default()
        // The first version forbids every rename between folders, which breaks most builds.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules(writable, granted))?;
    Ok(ruleset.into())
}
