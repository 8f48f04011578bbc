//! What a confined command may do, as data. Each system enforces it in its own way.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::hidden::Hidden;
use super::places::{history_folder, is_under, real};
use super::{cache, git, stores};
use crate::{Bash, Options};

/// `/dev/shm` holds POSIX semaphores, and `/dev/pts` the terminals that a command makes for itself.
const SCRATCH: [&str; 2] = ["/tmp", "/dev/shm"];
const DEVICES: [&str; 8] = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"];

/// All paths are canonical.
#[derive(Clone, Default)]
pub struct Policy {
    pub writable: Vec<PathBuf>,
    /// Folders inside those that stay as they are.
    pub read_only: Vec<PathBuf>,
    /// Neither readable nor writable. All else can be read.
    pub hidden: Hidden,
    /// Whether other machines can be reached.
    pub network: bool,
}

impl Policy {
    /// The paths in `options` are canonical, and `programs` is the commands' `PATH`.
    pub fn new(options: &Options, programs: &OsStr, cache: Option<&Path>) -> Policy {
        let (mut hidden, strict) = (Hidden::find(options), options.bash == Bash::Strict);
        let mut writable = [&options.workspaces[..], &options.allow_write].concat();
        let scratch = SCRATCH.iter().map(Path::new).chain(cache).filter_map(|path| path.canonicalize().ok());
        writable.extend(scratch.filter(|path| hidden.hiding(path).is_none()));
        let temporary = std::env::var_os("TMPDIR").and_then(|folder| grantable(folder.as_ref(), &writable, &hidden));
        writable.extend(temporary);

        let stores = stores::all().filter(|_| !strict).filter_map(|store| grantable(&store, &writable, &hidden));
        let stores: Vec<_> = stores.collect();
        let programs = std::env::split_paths(programs).filter_map(|folder| folder.canonicalize().ok());
        let read_only = programs.filter(|folder| is_under(folder, &stores) && !is_under(folder, &writable)).collect();
        writable.extend(stores);

        for workspace in &options.workspaces {
            let repository = git::folder(workspace, &writable);
            hidden.except.extend(repository.clone().filter(|folder| hidden.hiding(folder).is_some()));
            writable.extend(repository);
        }
        // Only what exists can be kept from a command that may write around it.
        if let Some(history) = history_folder().filter(|folder| options.history && is_under(&real(folder), &writable)) {
            let _ = DirBuilder::new().recursive(true).mode(0o700).create(history);
        }
        writable.extend(DEVICES.map(|device| Path::new("/dev").join(device)));
        Policy { writable, read_only, hidden, network: !strict }
    }

    /// The folders in which a new or lost entry may call for a new policy, or for new rules.
    pub fn depends_on(&self) -> HashSet<PathBuf> {
        let stores: Vec<_> = stores::all().collect();
        let paths = [&self.hidden.paths, &self.read_only, &stores].into_iter().flatten();
        let above = paths.flat_map(|path| path.ancestors().skip(1)).map(Path::to_owned);
        let with_exceptions = self.hidden.paths.iter().filter(|path| path.ends_with(".ssh")).cloned();
        above.chain(with_exceptions).chain(cache::users()).collect()
    }
}

/// The real path of a folder that a variable names, if it exists and needs a grant.
fn grantable(folder: &Path, writable: &[PathBuf], hidden: &Hidden) -> Option<PathBuf> {
    let real = folder.canonicalize().ok().filter(|real| folder.is_absolute() && hidden.hiding(real).is_none())?;
    // Inside a writable folder it needs none, and a command may have swapped it for a link.
    let mut above = folder.ancestors().skip(1).filter_map(|above| above.canonicalize().ok());
    (!above.any(|above| is_under(&above, writable))).then_some(real)
}
