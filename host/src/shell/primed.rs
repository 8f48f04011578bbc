//! A bash that has started, and waits to be given its command.
//!
//! The command goes in a file, and the line that loads it in two variables. So it may be of any length, and the
//! shell's arguments have no word that its own `pgrep -f` or `pkill -f` would find.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::process::terminal::Terminal;
use super::process::{Child, Plan, Processes, c_string, nameless_file, variable};
use super::refusal::Refusal;
use crate::confine::Permit;

/// What all of a conversation's shells have in common.
pub struct Recipe {
    pub processes: Arc<Processes>,
    pub bash: CString,
    pub path: OsString,
}

pub struct Primed {
    pub launched: Launched,
    command: File,
    /// A line here says that the command is in its file.
    gate: PipeWriter,
}

pub struct Launched {
    pub child: Child,
    /// Readable once the shell has exited.
    pub exit: OwnedFd,
    /// Stdout and stderr, or the terminal's output alone.
    pub outputs: Vec<OwnedFd>,
    pub terminal: Option<Terminal>,
}

impl Recipe {
    pub fn prime(&self, folder: &Path, on_terminal: bool, permit: &Permit) -> Result<Primed, Refusal> {
        let terminal = on_terminal.then(Terminal::open).transpose()?;
        let ends: [OwnedFd; 3];
        let (stdio, outputs) = match &terminal {
            Some(terminal) => ([terminal.device(); 3], vec![terminal.output()?]),
            None => {
                let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
                ends = [File::open("/dev/null")?.into(), to_stdout.into(), to_stderr.into()];
                (ends.each_ref().map(AsFd::as_fd), vec![stdout.into(), stderr.into()])
            }
        };

        let (command, (wait, gate)) = (nameless_file()?, io::pipe()?);
        let (first, second, name) = (wait.as_raw_fd(), command.as_raw_fd(), "BASH_EXECUTION_STRING");
        let load = format!(
            "unset _0 _1; read -u {first} {name} && IFS= read -r -d '' -u {second} {name} && \
             exec {first}<&- {second}<&- && SECONDS=0 && eval -- \"${name}\""
        );
        let mut own: Vec<(&str, &OsStr)> =
            vec![("_0", "eval".as_ref()), ("_1", load.as_ref()), ("PWD", folder.as_ref()), ("PATH", &self.path)];
        own.extend(on_terminal.then_some(("TERM", "xterm-256color".as_ref())));
        let inherited = permit.environment().iter().filter(|(name, _)| own.iter().all(|(other, _)| name != other));
        let inherited = inherited.map(|(name, value)| variable(name, value));
        let environment = inherited.chain(own.iter().map(|(name, value)| variable(name, value)));

        let mut arguments: Vec<_> = permit.wrapper().iter().map(CString::as_c_str).collect();
        // Without --norc, a bash that finds itself under ssh reads ~/.bashrc.
        arguments.extend([&self.bash, c"--norc", c"-c", c"$_0 \"$_1\"", c"bash"]);
        let (child, exit) = self.processes.start(&Plan {
            arguments: &arguments,
            environment: &environment.collect::<Result<Vec<_>, _>>()?,
            folder: &c_string(folder.as_os_str().as_bytes())?,
            stdio,
            terminal: on_terminal,
            inherit: &[wait.as_fd(), command.as_fd()],
            permit: Some(permit),
        })?;
        Ok(Primed { launched: Launched { child, exit, outputs, terminal }, command, gate })
    }
}

impl Primed {
    pub fn run(mut self, command: &CStr) -> io::Result<Launched> {
        self.command.write_all_at(command.to_bytes_with_nul(), 0)?;
        // If the shell has died, its output and its end say why.
        let _ = self.gate.write_all(b"\n");
        Ok(self.launched)
    }
}
