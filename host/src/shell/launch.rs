//! Turns a command into a running bash, with its folder, environment and confinement.

use std::ffi::{CStr, CString};
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustix::fs::{Access, access};

use super::refusal::Refusal;
use super::spawn::{self, Child, Plan, c_string};
use super::system;
use crate::confine::Permit;

/// A longer command is passed in a file. Linux allows 128 KB, which may have to hold the environment too.
const MAX_ARGUMENT: usize = 32_000;

pub struct Launcher {
    workspaces: Vec<PathBuf>,
    /// Found for the first command, so that a conversation without one pays nothing.
    bash: OnceLock<CString>,
}

impl Launcher {
    pub fn new(workspaces: &[PathBuf]) -> Launcher {
        Launcher { workspaces: workspaces.to_vec(), bash: OnceLock::new() }
    }

    pub fn launch(&self, command: &str, cwd: &str, permit: &Permit) -> Result<Child, Refusal> {
        let mut script = c_string(command)?;
        let folder = self.folder(cwd)?;
        let folder = folder.as_os_str().as_bytes();
        let bash = self.bash()?;

        let mut file = None;
        if command.len() > MAX_ARGUMENT {
            let file = file.insert(system::nameless_file()?);
            file.write_all(script.as_bytes_with_nul())?;
            file.rewind()?;
            let (fd, name) = (file.as_raw_fd(), "BASH_EXECUTION_STRING");
            script = c_string(format!("IFS= read -r -d '' -u {fd} {name} && exec {fd}<&- && eval -- \"${name}\""))?;
        }
        let variables =
            permit.environment().iter().map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat());
        let environment = variables.chain([[b"PWD=", folder].concat()]).map(c_string).collect::<Result<Vec<_>, _>>()?;
        let mut arguments: Vec<_> = permit.wrapper().iter().map(CString::as_c_str).collect();
        let (program, name) = arguments.first().map_or((bash, c"bash"), |&wrapper| (wrapper, bash));
        // Without --norc, a bash that finds itself under ssh reads ~/.bashrc.
        arguments.extend([name, c"--norc", c"-c", c"--", &script]);
        spawn::spawn(&Plan {
            program,
            arguments: &arguments,
            environment: &environment.iter().map(CString::as_c_str).collect::<Vec<_>>(),
            folder: &c_string(folder)?,
            inherit: file.as_ref().map(AsFd::as_fd),
            permit,
        })
    }

    fn folder(&self, cwd: &str) -> Result<PathBuf, Refusal> {
        let unusable = |error| Refusal::BadFolder(cwd.to_owned(), error);
        let folder = Path::new(cwd).canonicalize().map_err(unusable)?;
        if !self.workspaces.iter().any(|workspace| folder.starts_with(workspace)) {
            Err(Refusal::Outside(cwd.to_owned()))
        } else if folder.is_dir() {
            Ok(folder)
        } else {
            Err(unusable(io::ErrorKind::NotADirectory.into()))
        }
    }

    /// A failure is not remembered, since its cause may pass.
    fn bash(&self) -> Result<&CStr, Refusal> {
        if let Some(bash) = self.bash.get() {
            return Ok(bash);
        }
        let bash = c_string(find_bash().ok_or(Refusal::NoBash)?.as_os_str().as_bytes())?;
        spawn::keep_exit_statuses();
        Ok(self.bash.get_or_init(|| bash))
    }
}

fn find_bash() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(["/bin".into()]);
    folders.map(|folder| folder.join("bash")).find(|bash| bash.is_file() && access(bash, Access::EXEC_OK).is_ok())
}
