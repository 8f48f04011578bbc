//! The files of a repository that can make git run a program.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::folder::{target, text};
use crate::confine::places::{entries, is_under, read};

const MAX_BYTES: u64 = 4_000_000;
const SET_ASIDE: &str = "taken-back";

pub type Files = BTreeMap<PathBuf, File>;

#[derive(PartialEq)]
pub struct File {
    pub kind: Kind,
    pub mode: u32,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Settings,
    Hook,
    /// Its bytes are its target.
    Link,
    /// Too large to keep, or unreadable. Its bytes only tell whether it has changed.
    Opaque,
}

/// The hooks and settings of the repository whose `.git` lies in `top`, with its worktrees' and submodules'.
pub fn of(top: &Path, writable: &[PathBuf]) -> Files {
    let (mut files, mut seen) = (Files::new(), BTreeSet::new());
    let mut folders = Vec::from_iter(target(top));
    while let Some(folder) = folders.pop() {
        // A command may have planted the way here, so nothing is touched that it could not touch itself.
        let Some(folder) = folder.canonicalize().ok().filter(|it| is_under(it, writable) && seen.insert(it.clone()))
        else {
            continue;
        };
        if !folder.join("HEAD").exists() && !folder.join("objects").exists() {
            // The name of a submodule may hold slashes.
            if folder
                .ancestors()
                .any(|above| above.ends_with("modules") && above.parent().is_some_and(|it| seen.contains(it)))
            {
                folders.extend(subfolders(&folder));
            }
            continue;
        }
        folders.extend(text(&folder.join("commondir")).map(|common| folder.join(common)));
        folders.extend(["worktrees", "modules"].iter().flat_map(|name| subfolders(&folder.join(name))));

        let hooks = folder.join("hooks");
        let is_folder = hooks.symlink_metadata().is_ok_and(|found| found.is_dir());
        let hooks = if is_folder { entries(&hooks).map(|entry| entry.path()).collect() } else { vec![hooks] };
        let hooks =
            hooks.into_iter().filter(|hook| !hook.extension().is_some_and(|it| it == "sample" || it == SET_ASIDE));
        let settings = ["config", "config.worktree"].map(|name| (folder.join(name), Kind::Settings));
        for (path, kind) in hooks.map(|hook| (hook, Kind::Hook)).chain(settings) {
            files.extend(File::read(&path, kind).map(|file| (path, file)));
        }
    }
    files
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// Keeps a file under a name that git ignores, since it may be the user's own work.
pub fn set_aside(path: &Path) -> io::Result<()> {
    fs::rename(path, path.with_added_extension(SET_ASIDE)).or_else(|_| fs::remove_file(path))
}

impl File {
    fn read(path: &Path, kind: Kind) -> Option<File> {
        let found = if kind == Kind::Settings { path.metadata() } else { path.symlink_metadata() };
        let found = found.ok().filter(|found| !found.is_dir())?;
        let (kind, bytes) = if found.is_symlink() {
            (Kind::Link, path.read_link().ok()?.into_os_string().into_vec())
        } else if let Some(bytes) = read(path, MAX_BYTES) {
            (kind, bytes)
        } else {
            (Kind::Opaque, format!("{} {} {}", found.ino(), found.ctime(), found.ctime_nsec()).into_bytes())
        };
        Some(File { kind, mode: found.mode() & 0o777, bytes })
    }

    /// Replaces whatever is at `path`, and follows no link there.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let staged = path.with_added_extension(format!("{}.{SET_ASIDE}", std::process::id()));
        let _ = fs::remove_file(&staged);
        match self.kind {
            Kind::Opaque => return Err(io::ErrorKind::FileTooLarge.into()),
            Kind::Link => symlink(OsStr::from_bytes(&self.bytes), &staged)?,
            Kind::Settings | Kind::Hook => {
                let mut file = fs::File::create_new(&staged)?;
                file.set_permissions(Permissions::from_mode(self.mode))?;
                file.write_all(&self.bytes)?;
                file.sync_all()?;
            }
        }
        fs::rename(staged, path)
    }
}
