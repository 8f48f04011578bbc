//! Turns a command into a running bash, with its folder, environment and confinement.

use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{Access, access};

use super::login;
use super::process::terminal::Terminal;
use super::process::{Child, Plan, Processes, c_string, nameless_file, variable};
use super::refusal::Refusal;
use crate::confine::Permit;

pub struct Launcher {
    pub processes: Arc<Processes>,
    pub path: OsString,
    bash: CString,
}

pub struct Launched {
    pub child: Child,
    /// Readable once the shell has exited.
    pub exit: OwnedFd,
    /// Stdout and stderr, or the terminal's output alone.
    pub outputs: Vec<OwnedFd>,
    pub terminal: Option<Terminal>,
}

impl Launcher {
    pub fn new() -> Result<Launcher, Refusal> {
        let processes = Processes::new()?;
        let path = login::path(&processes);
        let bash = c_string(find_bash(&path).ok_or(Refusal::NoBash)?.as_os_str().as_bytes())?;
        Ok(Launcher { processes, path, bash })
    }

    pub fn launch(
        &self,
        command: &str,
        folder: &Path,
        on_terminal: bool,
        permit: &Permit,
    ) -> Result<Launched, Refusal> {
        if on_terminal {
            let terminal = Terminal::open()?;
            let outputs = vec![terminal.output()?];
            let (child, exit) = self.start(command, folder, [terminal.device(); 3], true, permit)?;
            return Ok(Launched { child, exit, outputs, terminal: Some(terminal) });
        }
        let (null, (stdout, to_stdout), (stderr, to_stderr)) = (File::open("/dev/null")?, io::pipe()?, io::pipe()?);
        let stdio = [null.as_fd(), to_stdout.as_fd(), to_stderr.as_fd()];
        let (child, exit) = self.start(command, folder, stdio, false, permit)?;
        Ok(Launched { child, exit, outputs: vec![stdout.into(), stderr.into()], terminal: None })
    }

    fn start(
        &self,
        command: &str,
        folder: &Path,
        stdio: [BorrowedFd; 3],
        terminal: bool,
        permit: &Permit,
    ) -> Result<(Child, OwnedFd), Refusal> {
        // The command goes in a file, and the line that loads it in two variables. So it may be of any length, and
        // the shell's arguments have no word that its own `pgrep -f` or `pkill -f` would find.
        let mut file = nameless_file()?;
        file.write_all(c_string(command)?.as_bytes_with_nul())?;
        file.rewind()?;
        let (fd, name) = (file.as_raw_fd(), "BASH_EXECUTION_STRING");
        let load = format!("unset _0 _1; IFS= read -r -d '' -u {fd} {name} && exec {fd}<&- && eval -- \"${name}\"");

        let mut own: Vec<(&str, &OsStr)> =
            vec![("_0", "eval".as_ref()), ("_1", load.as_ref()), ("PWD", folder.as_ref()), ("PATH", &self.path)];
        own.extend(terminal.then_some(("TERM", "xterm-256color".as_ref())));
        let inherited = permit.environment().iter().filter(|(name, _)| own.iter().all(|(other, _)| name != other));
        let inherited = inherited.map(|(name, value)| variable(name, value));
        let environment = inherited.chain(own.iter().map(|(name, value)| variable(name, value)));

        let mut arguments: Vec<_> = permit.wrapper().iter().map(CString::as_c_str).collect();
        // Without --norc, a bash that finds itself under ssh reads ~/.bashrc.
        arguments.extend([&self.bash, c"--norc", c"-c", c"$_0 \"$_1\"", c"bash"]);
        self.processes.start(&Plan {
            arguments: &arguments,
            environment: &environment.collect::<Result<Vec<_>, _>>()?,
            folder: &c_string(folder.as_os_str().as_bytes())?,
            stdio,
            terminal,
            inherit: Some(file.as_fd()),
            permit: Some(permit),
        })
    }
}

/// The folder to start in. The guest has checked it, but the host does not take its word.
pub fn folder(cwd: &str, workspaces: &[PathBuf]) -> Result<PathBuf, Refusal> {
    let unusable = |error| Refusal::BadFolder(cwd.to_owned(), error);
    let folder = Path::new(cwd).canonicalize().map_err(unusable)?;
    if !workspaces.iter().any(|workspace| folder.starts_with(workspace)) {
        Err(Refusal::Outside(cwd.to_owned()))
    } else if folder.is_dir() {
        Ok(folder)
    } else {
        Err(unusable(io::ErrorKind::NotADirectory.into()))
    }
}

fn find_bash(path: &OsStr) -> Option<PathBuf> {
    let folders = std::env::split_paths(path).filter(|folder| folder.is_absolute()).chain(["/bin".into()]);
    folders.map(|folder| folder.join("bash")).find(|bash| bash.is_file() && access(bash, Access::EXEC_OK).is_ok())
}
