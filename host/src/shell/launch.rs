//! Finds a shell for a command: the spare one if it fits, or else a new one.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustix::fs::{Access, access};

use super::login;
use super::primed::{Launched, Primed, Recipe};
use super::process::{Processes, c_string};
use super::refusal::Refusal;
use crate::confine::Permit;
use crate::lock;

pub struct Launcher {
    pub recipe: Recipe,
    /// The folder that most commands start in.
    usual: PathBuf,
    /// A shell for the next command, started ahead. With it `bash echo` takes 0.9 ms, and without it 1.9.
    spare: Mutex<Option<Spare>>,
}

struct Spare {
    shell: Primed,
    permit: Arc<Permit>,
    /// Its folder's device and inode.
    folder: Option<(u64, u64)>,
}

impl Launcher {
    pub fn new(usual: &Path) -> Result<Launcher, Refusal> {
        let processes = Processes::new()?;
        let path = login::path(&processes);
        let bash = c_string(find_bash(&path).ok_or(Refusal::NoBash)?.as_os_str().as_bytes())?;
        Ok(Launcher { recipe: Recipe { processes, bash, path }, usual: usual.to_owned(), spare: Mutex::default() })
    }

    pub fn launch(&self, command: &str, folder: &Path, terminal: bool, permit: &Permit) -> Result<Launched, Refusal> {
        let command = c_string(command)?;
        let spare = lock(&self.spare).take_if(|_| !terminal && folder == self.usual);
        let shell = match spare {
            Some(spare) if spare.fits(folder, permit) => spare.shell,
            stale => {
                stale.into_iter().for_each(Spare::discard);
                self.recipe.prime(folder, terminal, permit)?
            }
        };
        Ok(shell.run(&command)?)
    }

    /// Starts a spare shell, in the hope that the next command's permit will be like this one.
    pub fn look_ahead(&self, permit: &Arc<Permit>) {
        let mut spare = lock(&self.spare);
        // bash runs the file that BASH_ENV names as it starts, and that must not happen early.
        if spare.is_none() && !permit.environment().contains_key(OsStr::new("BASH_ENV")) {
            let (folder, shell) = (identity(&self.usual), self.recipe.prime(&self.usual, false, permit));
            *spare = shell.ok().map(|shell| Spare { shell, permit: permit.clone(), folder });
        }
    }

    /// Ends every process. False if no command had one running.
    pub fn close(&self) -> bool {
        lock(&self.spare).take().into_iter().for_each(Spare::discard);
        self.recipe.processes.close()
    }
}

impl Spare {
    fn fits(&self, folder: &Path, permit: &Permit) -> bool {
        self.permit.is_like(permit) && self.folder == identity(folder) && self.shell.launched.child.is_running()
    }

    fn discard(self) {
        self.shell.launched.child.kill();
    }
}

fn identity(folder: &Path) -> Option<(u64, u64)> {
    folder.metadata().ok().map(|found| (found.dev(), found.ino()))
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
