//! Finds the git folder that a workspace needs to write in, when that lies outside it.
//!
//! A command, perhaps of an earlier conversation, can point a `.git` file or link anywhere. So a
//! pointer counts only if its target, which commands cannot write, points back.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use super::grants::is_under;

/// `workspace` and the folders that are `writable` already are canonical.
pub fn folder(workspace: &Path, writable: &[PathBuf]) -> Option<PathBuf> {
    let (top, found) = workspace.ancestors().find_map(|top| Some((top, top.join(".git").symlink_metadata().ok()?)))?;
    let entry = top.join(".git");
    if found.is_dir() {
        return is_repository(&entry).then_some(entry);
    }
    let target = if entry.is_dir() { entry.clone() } else { top.join(read(&entry)?.strip_prefix("gitdir: ")?) };
    let target = target.canonicalize().ok().filter(|target| !is_under(target, writable))?;

    if let Some(back) = read(&target.join("gitdir")) {
        // A linked worktree, at REPOSITORY/worktrees/NAME. Its `commondir` file is not consulted,
        // because commands can rewrite that once they have this grant.
        let repository = target.parent().filter(|it| it.file_name() == Some(OsStr::new("worktrees")))?.parent()?;
        return (join(&target, &back) == entry && is_repository(repository)).then(|| repository.to_owned());
    }
    // A submodule, whose settings name its work tree.
    let settings = read(&target.join("config"))?;
    let back = settings.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (join(&target, back.trim_matches('"')) == top && is_repository(&target)).then_some(target)
}

fn is_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// The start of a regular file, without waiting on a FIFO that was put in its place.
fn read(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path))?.ok()?;
    let mut bytes = Vec::new();
    file.take(1 << 16).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned())
}

/// Resolves `..` but follows no link, since a command could have planted one on the way.
fn join(base: &Path, path: &str) -> PathBuf {
    let mut joined = base.to_owned();
    for component in Path::new(path).components() {
        match component {
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}
