//! What a command inherits and what it may touch.
//!
//! `env` decides its variables, `grants` and `git` where it may write, and `system` enforces that.

mod env;
mod git;
mod grants;
mod notes;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::{Bash, Options};
pub use notes::Unconfinable;
use system::Restrictions;

/// Gives each of a conversation's commands its permit.
pub struct Guard {
    confined: bool,
    workspaces: Vec<PathBuf>,
    allow_write: Vec<PathBuf>,
    keep_env: Vec<String>,
    /// Made for the first command, so that a conversation without one pays nothing.
    setup: OnceLock<Arc<Setup>>,
}

struct Setup {
    environment: BTreeMap<OsString, OsString>,
    restrictions: Option<Restrictions>,
}

/// One command's variables and restrictions.
pub struct Permit(Arc<Setup>);

impl Guard {
    /// `workspaces` are canonical.
    pub fn new(options: &Options, workspaces: &[PathBuf]) -> Result<Guard, String> {
        let resolve = |path: &PathBuf| {
            path.canonicalize().map_err(|error| format!("cannot allow writing in {}: {error}", path.display()))
        };
        Ok(Guard {
            confined: options.bash != Bash::Unconfined,
            workspaces: workspaces.to_vec(),
            allow_write: options.allow_write.iter().map(resolve).collect::<Result<_, _>>()?,
            keep_env: options.keep_env.clone(),
            setup: OnceLock::new(),
        })
    }

    /// A failure is not remembered, since its cause may pass.
    pub fn prepare(&self, _command: &str) -> Result<Permit, Unconfinable> {
        if let Some(setup) = self.setup.get() {
            return Ok(Permit(setup.clone()));
        }
        let (mut cache, mut restrictions) = (None, None);
        if self.confined {
            cache = grants::cache();
            let writable = grants::writable(&self.workspaces, &self.allow_write, cache.as_deref());
            restrictions = Some(Restrictions::new(&writable).map_err(Unconfinable)?);
        }
        let environment = env::for_commands(&self.keep_env, cache.as_deref());
        Ok(Permit(self.setup.get_or_init(|| Arc::new(Setup { environment, restrictions })).clone()))
    }
}

impl Permit {
    /// Every variable but `PWD`.
    pub fn environment(&self) -> &BTreeMap<OsString, OsString> {
        &self.0.environment
    }

    /// A program and its arguments to put in front of the shell's, where the system confines that way.
    pub fn wrapper(&self) -> &[CString] {
        &[]
    }

    /// Confines the calling process for good. It only makes system calls, so a forked child may call it.
    pub fn enter(&self) -> io::Result<()> {
        self.0.restrictions.as_ref().map_or(Ok(()), Restrictions::enter)
    }

    /// Cleans up after a command that has ended, and gives the notes that say what was done.
    pub fn finish(&self) -> Vec<String> {
        Vec::new()
    }

    /// Notes that name a remedy, if the output of a failed command looks like a denial.
    pub fn explain(&self, output: &[&str]) -> Vec<String> {
        Vec::from_iter(self.0.restrictions.as_ref().and_then(|_| notes::denial(output)))
    }
}
