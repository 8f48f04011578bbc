//! Finds the git folder that a workspace needs to write in, when that lies outside it.
//!
//! A command, perhaps of an earlier conversation, can point a `.git` file or link anywhere. So a
//! pointer counts only if its target, which commands cannot write, points back.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::confine::places::{is_under, read};

/// `workspace` and the folders that are `writable` already are canonical.
pub fn folder(workspace: &Path, writable: &[PathBuf]) -> Option<PathBuf> {
    let (top, found) = workspace.ancestors().find_map(|top| Some((top, top.join(".git").symlink_metadata().ok()?)))?;
    let entry = top.join(".git");
    if found.is_dir() {
        return is_repository(&entry).then_some(entry);
    }
    let target = target(top)?.canonicalize().ok().filter(|target| !is_under(target, writable))?;

    if let Some(back) = text(&target.join("gitdir")) {
        // A linked worktree, at REPOSITORY/worktrees/NAME. Its `commondir` file is not consulted,
        // because commands can rewrite that once they have this grant.
        let repository = target.parent().filter(|it| it.file_name() == Some(OsStr::new("worktrees")))?.parent()?;
        return (join(&target, &back) == entry && is_repository(repository)).then(|| repository.to_owned());
    }
    // A submodule, whose settings name its work tree.
    let settings = text(&target.join("config"))?;
    let back = settings.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (join(&target, back.trim_matches('"')) == top && is_repository(&target)).then_some(target)
}

fn is_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// The folder that a `.git` entry in `top` is, or names.
pub fn target(top: &Path) -> Option<PathBuf> {
    let entry = top.join(".git");
    if entry.metadata().ok()?.is_dir() { Some(entry) } else { Some(top.join(text(&entry)?.strip_prefix("gitdir: ")?)) }
}

pub fn text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read(path, 1 << 20)?).trim_end_matches(['\r', '\n']).to_owned())
}

/// Resolves `..` but follows no link, since a command could have planted one on the way.
pub fn join(base: &Path, path: &str) -> PathBuf {
    let mut joined = base.to_owned();
    for component in Path::new(path).components() {
        match component {
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}
