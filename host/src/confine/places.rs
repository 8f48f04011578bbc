//! Where a user's things lie, by the host's variables, and careful looks at them.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::fs::{DirEntry, File};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// The folder that undo keeps its history in.
pub fn history_folder() -> Option<PathBuf> {
    expand("$XDG_STATE_HOME/drawknife").next()
}

/// What `$NAME/rest` may mean: first by the variable, which may list several folders, then by its default.
pub fn expand(pattern: &str) -> impl Iterator<Item = PathBuf> {
    let (name, rest) = pattern[1..].split_once('/').unwrap_or((&pattern[1..], ""));
    let default = match name {
        "HOME" => Some(""),
        "XDG_CACHE_HOME" => Some(".cache"),
        "XDG_CONFIG_HOME" => Some(".config"),
        "XDG_DATA_HOME" => Some(".local/share"),
        "XDG_STATE_HOME" => Some(".local/state"),
        "CARGO_HOME" => Some(".cargo"),
        "GOPATH" => Some("go"),
        "GRADLE_USER_HOME" => Some(".gradle"),
        "PNPM_HOME" => Some(if cfg!(target_os = "macos") { "Library/pnpm" } else { ".local/share/pnpm" }),
        _ => None,
    };
    let mut bases: Vec<_> = env::split_paths(&env::var_os(name).unwrap_or_default()).collect();
    if name == "PNPM_HOME" {
        bases.extend(env::var_os("XDG_DATA_HOME").map(|data| Path::new(&data).join("pnpm")));
    }
    bases.extend(default.and_then(|default| Some(env::home_dir()?.join(default))));
    bases.dedup();
    bases.into_iter().filter(|base| base.is_absolute()).map(move |base| base.join(rest).components().collect())
}

/// `path` with its links resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    Resolver::default().real(path)
}

/// Looks only once at the folders that many paths share.
#[derive(Default)]
pub struct Resolver(HashMap<OsString, PathBuf>);

impl Resolver {
    pub fn real(&mut self, path: &Path) -> PathBuf {
        if let Some(real) = self.0.get(path.as_os_str()) {
            return real.clone();
        }
        let real = match path.parent().zip(path.file_name()).filter(|_| !path.is_symlink()) {
            Some((parent, name)) => self.real(parent).join(name),
            None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        self.0.insert(path.into(), real.clone());
        real
    }
}

pub fn is_under(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// What a folder holds; nothing if it cannot be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

/// A regular file of at most `limit` bytes, without waiting on a FIFO that was put in its place.
pub fn read(path: &Path, limit: u64) -> Option<Vec<u8>> {
    let found = path.metadata().ok().filter(|found| found.is_file() && found.len() <= limit)?;
    let mut bytes = Vec::with_capacity(found.len() as usize);
    File::options()
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open(path)
        .ok()?
        .take(limit)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}
