//! The `store` import: a private folder for history, and the git folders that it may have to restore.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType};
use rustix::io::Errno;
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::{Descriptor, Dir};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::{FsPerms, OpenMode};

use super::bindings::drawknife::tools::store::{Facts, Host};
use super::{State, error_code, is_plain_name};
use crate::confine;

const CAPACITY: u64 = 1_000_000_000;

type Handle = Resource<Descriptor>;
type Answer<T> = Result<Result<T, ErrorCode>>;

/// What an instance may reach through the import. By default, nothing.
#[derive(Clone, Default)]
pub struct Grant {
    pub is_on: bool,
    /// Holds `history`, which is the guest's, and `repositories`, which is not.
    pub folder: Option<PathBuf>,
    /// The workspaces in which commands run.
    pub workspaces: Vec<PathBuf>,
}

impl Grant {
    fn make(&self, inner: &Path) -> io::Result<PathBuf> {
        let path = self.folder.as_ref().filter(|_| self.is_on).ok_or(Errno::NOENT)?.join(inner);
        DirBuilder::new().recursive(true).mode(0o700).create(&path).map(|()| path)
    }

    /// Once a git folder is destroyed, nothing else shows that it was this workspace's.
    fn remember(&self, workspace: &Path, repository: &str) -> io::Result<()> {
        if self.remembers(workspace, repository) {
            return Ok(());
        }
        let list = self.make(Path::new(""))?.join("repositories");
        File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(list)?
            .write_all(line(workspace, repository).as_bytes())
    }

    fn remembers(&self, workspace: &Path, repository: &str) -> bool {
        let list = self.folder.as_ref().and_then(|folder| std::fs::read_to_string(folder.join("repositories")).ok());
        let wanted = line(workspace, repository);
        list.is_some_and(|list| list.split_inclusive('\n').any(|line| line == wanted))
    }

    fn revive(&self, path: &str) -> io::Result<File> {
        // A command may have put a link on the way there.
        let nearest = Path::new(path).ancestors().find(|folder| folder.symlink_metadata().is_ok());
        let is_real = nearest.is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real == folder));
        if !is_real || !self.workspaces.iter().any(|workspace| self.remembers(workspace, path)) {
            return Err(Errno::PERM.into());
        }
        std::fs::create_dir_all(path).and_then(|()| File::open(path))
    }
}

fn line(workspace: &Path, repository: &str) -> String {
    format!("{}\n", serde_json::json!([workspace, repository]))
}

impl State {
    fn grant_folder(&mut self, folder: io::Result<File>) -> Answer<Handle> {
        Ok(match folder {
            Ok(folder) => {
                Ok(self.table.push(Descriptor::Dir(Dir::new(folder, FsPerms::ReadWrite, OpenMode::all(), true)))?)
            }
            Err(error) => Err(error_code(error)),
        })
    }
}

impl Host for State {
    fn capacity(&mut self) -> Result<u64> {
        Ok(if self.store.is_on { CAPACITY } else { 0 })
    }

    fn open(&mut self, name: String) -> Answer<Handle> {
        if !is_plain_name(&name) {
            return Ok(Err(ErrorCode::NotPermitted));
        }
        let inner: PathBuf = Path::new("history").join(name).components().collect();
        self.grant_folder(self.store.make(&inner).and_then(File::open))
    }

    fn inspect(&mut self, folder: Handle, name: String) -> Answer<Option<Facts>> {
        Ok(match self.table.get(&folder)? {
            Descriptor::Dir(folder) if is_plain_name(&name) => match inspect(&folder.dir, &name) {
                Err(Errno::NOENT) => Ok(None),
                facts => facts.map(Some).map_err(error_code),
            },
            _ => Err(ErrorCode::NotPermitted),
        })
    }

    fn repositories(&mut self) -> Result<Vec<(Handle, String)>> {
        let mut granted = Vec::new();
        for workspace in self.store.workspaces.clone() {
            let outside = confine::git_folder(&workspace, &self.store.workspaces)
                .filter(|folder| !self.store.workspaces.iter().any(|workspace| folder.starts_with(workspace)));
            let Some(path) = outside.and_then(|path| path.into_os_string().into_string().ok()) else { continue };
            let folder = self.store.remember(&workspace, &path).and_then(|()| File::open(&path));
            granted.extend(self.grant_folder(folder)?.map(|folder| (folder, path)));
        }
        Ok(granted)
    }

    fn revive(&mut self, path: String) -> Answer<Handle> {
        self.grant_folder(self.store.revive(&path))
    }
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn inspect(folder: &File, name: &str) -> rustix::io::Result<Facts> {
    let status = fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
    let kind = FileType::from_raw_mode(status.st_mode);
    let born = if kind == FileType::Directory { birth(folder, name) } else { 0 };
    let target = (kind == FileType::Symlink).then(|| fs::readlinkat(folder, name, Vec::new())).transpose()?;
    Ok(Facts {
        mode: status.st_mode as u32,
        size: status.st_size as u64,
        identity: status.st_ino as u64 ^ born.rotate_left(32),
        modified: nanoseconds(status.st_mtime as i64, status.st_mtime_nsec as u64),
        changed: nanoseconds(status.st_ctime as i64, status.st_ctime_nsec as u64),
        target: target.and_then(|target| target.into_string().ok()),
    })
}

/// Linux gives a removed folder's inode to the next one made, so only this tells them apart.
fn birth(_folder: &File, _name: &str) -> u64 {
    #[cfg(target_os = "linux")]
    if let Ok(status) = fs::statx(_folder, _name, AtFlags::SYMLINK_NOFOLLOW, fs::StatxFlags::BTIME) {
        return nanoseconds(status.stx_btime.tv_sec, status.stx_btime.tv_nsec.into());
    }
    0
}

fn nanoseconds(seconds: i64, fraction: u64) -> u64 {
    (seconds as u64).wrapping_mul(1_000_000_000).wrapping_add(fraction)
}
