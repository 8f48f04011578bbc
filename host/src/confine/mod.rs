//! What a command inherits and what it may touch.
//!
//! `policy` says that as data, from `hidden`, `stores`, `cache` and the options, and `system` enforces it.
//! `setup` keeps both for as long as they fit. `env` decides the variables, `git` takes back what would
//! later run unconfined, and `notes` names the remedy for a denial.

mod cache;
mod env;
mod git;
mod hidden;
mod notes;
mod places;
mod policy;
#[cfg(all(test, target_os = "linux"))]
#[expect(dead_code, reason = "only its tests run here")]
mod seatbelt;
mod secret;
mod setup;
mod stores;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "seatbelt.rs")]
mod system;

use std::ffi::{CString, OsStr};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use crate::{Bash, Options, lock};
use env::Variables;
pub use git::folder as git_folder;
pub use hidden::Hidden;
pub use notes::Unconfinable;
pub use places::history_folder;
use setup::Setup;
use stores::Words;

/// How much of a command is searched for the names of tools, folders and variables.
const SEARCHED_BYTES: usize = 16_000;

/// Gives each of a conversation's commands its permit.
///
/// All is made for the first command, so that a conversation without one pays nothing.
pub struct Guard {
    options: Options,
    environment: OnceLock<(Variables, Vec<String>)>,
    projects: OnceLock<Words>,
    setup: Mutex<Option<Arc<Setup>>>,
    repositories: Arc<git::Repositories>,
}

/// One command's variables and restrictions.
pub struct Permit {
    command: String,
    folder: PathBuf,
    environment: Variables,
    withheld: Vec<String>,
    /// Absent for an unconfined command.
    confined: Option<(Arc<Setup>, git::Watch)>,
}

impl Guard {
    /// `workspaces` are canonical.
    pub fn new(options: &Options, workspaces: &[PathBuf]) -> Result<Guard, String> {
        Ok(Guard {
            options: resolved(options, workspaces)?,
            environment: OnceLock::new(),
            projects: OnceLock::new(),
            setup: Mutex::default(),
            repositories: Arc::default(),
        })
    }

    /// For a command that is to start in `folder`, with `programs` as its `PATH`.
    pub fn prepare(&self, command: &str, folder: &Path, programs: &OsStr) -> Result<Permit, Unconfinable> {
        let Options { bash, workspaces, keep_env, .. } = &self.options;
        let command = command[..command.floor_char_boundary(SEARCHED_BYTES)].to_owned();
        let (mut environment, withheld) = self.environment.get_or_init(|| env::for_commands(keep_env)).clone();
        if *bash == Bash::Unconfined {
            return Ok(Permit { command, folder: folder.into(), environment, withheld, confined: None });
        }
        let words = Words::of(&command);
        if *bash != Bash::Strict {
            stores::make(&words);
            let projects = self.projects.get_or_init(|| {
                let projects = Words::of_projects(workspaces);
                stores::make(&projects);
                projects
            });
            if let Some(store) = [&words, projects].iter().find_map(|words| stores::for_pnpm(words, &workspaces[0])) {
                let names = ["npm_config_store_dir", "pnpm_config_store_dir"];
                environment.extend(names.map(|name| (name.into(), store.clone().into())));
            }
        }
        let setup = self.setup(programs)?;
        setup.redirect(&mut environment, &words);
        let watch = self.repositories.watch(workspaces, folder, &command, &setup.policy.writable);
        Ok(Permit { command, folder: folder.into(), environment, withheld, confined: Some((setup, watch)) })
    }

    /// A failure is not remembered, since its cause may pass.
    fn setup(&self, programs: &OsStr) -> Result<Arc<Setup>, Unconfinable> {
        let mut kept = lock(&self.setup);
        match kept.as_ref().filter(|setup| setup.is_current(programs)) {
            Some(setup) => Ok(setup.clone()),
            None => Ok(kept.insert(Arc::new(Setup::new(&self.options, programs)?)).clone()),
        }
    }
}

impl Permit {
    /// Every variable but `PWD`.
    pub fn environment(&self) -> &Variables {
        &self.environment
    }

    /// A program and its arguments to put in front of the shell's, where the system confines that way.
    pub fn wrapper(&self) -> &[CString] {
        self.confined.as_ref().map_or(&[], |(setup, _)| setup.restrictions.wrapper())
    }

    /// Confines the calling process for good. It only makes system calls, so a forked child may call it.
    pub fn enter(&self) -> io::Result<()> {
        self.confined.as_ref().map_or(Ok(()), |(setup, _)| setup.restrictions.enter())
    }

    /// Whether a process that was started under one of the two is as good as one started under the other.
    pub fn is_like(&self, other: &Permit) -> bool {
        let setup = |permit: &Permit| permit.confined.as_ref().map(|(setup, _)| Arc::as_ptr(setup));
        setup(self) == setup(other) && self.environment == other.environment
    }

    /// Cleans up after a command that has ended, and gives the notes that say what was done.
    pub fn finish(&self) -> Vec<String> {
        let outcome = self.confined.as_ref().map(|(setup, watch)| watch.take_back(&setup.policy.writable));
        outcome.map_or_else(Vec::new, notes::taken_back)
    }

    /// Notes that name a remedy, if the output of a failed command looks like a denial.
    pub fn explain(&self, output: &[&str]) -> Vec<String> {
        let setup = self.confined.as_ref().map(|(setup, _)| &**setup);
        notes::remedies(&self.command, &self.folder, output, &self.withheld, setup)
    }
}

/// The options with canonical paths. `workspaces` are that already.
pub fn resolved(options: &Options, workspaces: &[PathBuf]) -> Result<Options, String> {
    let mut options = options.clone();
    options.workspaces = workspaces.to_vec();
    for (paths, purpose) in [
        (&mut options.allow_write, "allow writing in"),
        (&mut options.allow_read, "allow reading"),
        (&mut options.deny_read, "deny reading"),
    ] {
        for path in paths {
            *path = path.canonicalize().map_err(|error| format!("cannot {purpose} {}: {error}", path.display()))?;
        }
    }
    match options.deny_read.iter().find(|path| places::is_under(path, workspaces)) {
        Some(path) => Err(format!("cannot deny reading {}: it is in a workspace; move it out", path.display())),
        None => Ok(options),
    }
}
