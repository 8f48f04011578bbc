//! The `PATH` of commands. A program started from a desktop has a bare one, without the user's own tools.

use std::env::{self, join_paths, split_paths};
use std::ffi::{CStr, OsStr, OsString};
use std::fs::File;
use std::io::{Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};

use super::bell::poll;
use super::process::{Plan, Processes, c_string, nameless_file, variable};

const SYSTEM_FOLDERS: &str = "/bin /sbin /usr/bin /usr/sbin /usr/games /usr/local/bin /usr/local/sbin /usr/local/games \
    /snap/bin /opt/homebrew/bin /opt/homebrew/sbin";
const PATIENCE: Duration = Duration::from_secs(3);

/// The host's `PATH`. If that has only system folders, the login shell's come first.
pub fn path(processes: &Arc<Processes>) -> OsString {
    let given = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    if !split_paths(&given).all(|folder| SYSTEM_FOLDERS.split(' ').any(|system| folder == Path::new(system))) {
        return given;
    }
    // Many tools add their folder only for an interactive shell, but its files may also hang or start another.
    let mut folders = [c"-ilc", c"-lc"].iter().find_map(|flags| ask(processes, flags)).unwrap_or_default();
    let missing: Vec<_> = split_paths(&given).filter(|folder| !folders.contains(folder)).collect();
    folders.extend(missing);
    join_paths(folders).unwrap_or(given)
}

/// Runs the user's own start-up files as a new terminal would: unconfined, and in the home folder.
fn ask(processes: &Arc<Processes>, flags: &CStr) -> Option<Vec<PathBuf>> {
    let shell = env::var_os("SHELL").filter(|shell| Path::new(shell).is_absolute()).unwrap_or("/bin/sh".into());
    let (shell, home) = (c_string(shell.as_bytes()).ok()?, c_string(env::home_dir()?.as_os_str().as_bytes()).ok()?);
    let (null, mut printed) = (File::options().read(true).write(true).open("/dev/null").ok()?, nameless_file().ok()?);
    let plan = Plan {
        arguments: &[&shell, flags, c"echo; /usr/bin/env"],
        environment: &env::vars_os().filter_map(|(name, value)| variable(name, value).ok()).collect::<Vec<_>>(),
        folder: &home,
        stdio: [null.as_fd(), printed.as_fd(), null.as_fd()],
        terminal: false,
        inherit: &[],
        permit: None,
    };
    let (child, exit) = processes.start(&plan).ok()?;
    poll(&mut [PollFd::new(&exit, PollFlags::IN)], Some(PATIENCE));
    drop(child);

    let mut text = Vec::new();
    printed.rewind().and_then(|()| printed.take(1 << 22).read_to_end(&mut text)).ok()?;
    let path = text.rsplit(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(b"PATH="))?;
    Some(split_paths(OsStr::from_bytes(path)).filter(|folder| folder.is_absolute()).collect())
}
