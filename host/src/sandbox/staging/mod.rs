//! The `staging` import: what a safe save needs and WASI lacks.

mod imitate;
mod processes;

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use rustix::fs::{self, Access, AtFlags, Mode, OFlags};
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::{self, Descriptor};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::{FsPerms, OpenMode};

use super::bindings::drawknife::tools::staging::Host;
use super::{State, error_code, is_plain_name};

const MOST_KEPT: usize = 16;

/// Files and folders that a save is about to remove. The last close frees their blocks, which can
/// take as long as the sync and can wait until the reply is out.
pub type Kept = Vec<Arc<File>>;

type Handle = Resource<Descriptor>;
/// The outer error is a trap; the inner one is the guest's to handle.
type Answer<T> = Result<Result<T, ErrorCode>>;

impl Host for State {
    fn make_private_folder(&mut self, folder: Handle, name: String) -> Answer<()> {
        let made = self.in_folder(&folder, &name, |parent| {
            fs::mkdirat(parent, &name, Mode::RWXU)?;
            // Another process may have removed it already, which the guest finds out.
            let made = open(parent, &name, OFlags::DIRECTORY).ok();
            Ok(made.inspect(|made| _ = imitate::share_folder(made, parent)))
        })?;
        Ok(made.map(|made| made.into_iter().for_each(|made| self.keep(made.into()))))
    }

    fn create_private(&mut self, folder: Handle, name: String) -> Answer<Handle> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        Ok(match self.in_folder(&folder, &name, |folder| open(folder, &name, flags))? {
            Ok(file) => {
                let file = filesystem::File::new(file, FsPerms::ReadWrite, OpenMode::WRITE, true);
                Ok(self.table.push(Descriptor::File(file))?)
            }
            Err(error) => Err(error),
        })
    }

    fn make_link(&mut self, folder: Handle, name: String, target: String) -> Answer<()> {
        self.in_folder(&folder, &name, |folder| fs::symlinkat(target, folder, &name))
    }

    fn set_mode(&mut self, item: Handle, mode: u32) -> Answer<()> {
        let mode = Permissions::from_mode(mode & 0o7777);
        Ok(self.changeable(&item)?.and_then(|item| item.set_permissions(mode).map_err(error_code)))
    }

    fn imitate(&mut self, file: Handle, like: Handle) -> Answer<bool> {
        let (Ok(file), Ok(like)) = (self.changeable(&file)?, self.changeable(&like)?) else {
            return Ok(Err(ErrorCode::NotPermitted));
        };
        self.keep(Arc::clone(&like));
        Ok(imitate::file(&file, &like).map_err(error_code))
    }

    fn start_sync(&mut self, _file: Handle) -> Result<()> {
        #[cfg(target_os = "linux")]
        if let Ok(file) = self.changeable(&_file)? {
            use std::os::fd::AsRawFd;
            // SAFETY: the call touches no memory. It is only a hint; the sync reports any failure.
            unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
        }
        Ok(())
    }

    fn check_writable(&mut self, folder: Handle, name: String) -> Answer<()> {
        self.in_folder(&folder, &name, |folder| {
            match fs::accessat(folder, &name, Access::WRITE_OK, AtFlags::EACCESS) {
                // An old Linux can only ask for the real user.
                Err(rustix::io::Errno::NOSYS) => fs::accessat(folder, &name, Access::WRITE_OK, AtFlags::empty()),
                answer => answer,
            }
        })
    }

    fn has_writer(&mut self, folder: Handle, name: String) -> Result<bool> {
        let file = self.in_folder(&folder, &name, |folder| open(folder, &name, OFlags::RDONLY))?;
        Ok(file.is_ok_and(processes::has_writer))
    }

    fn caller(&mut self) -> Result<String> {
        Ok(processes::caller())
    }

    fn is_running(&mut self, caller: String) -> Result<Option<bool>> {
        Ok(processes::is_running(&caller))
    }

    fn cancelled(&mut self) -> Result<bool> {
        Ok(self.unwanted.is_set())
    }

    fn commit(&mut self) -> Result<()> {
        self.deadline = None;
        Ok(())
    }
}

impl State {
    /// The open file or folder, if the guest may change it.
    fn changeable(&self, item: &Handle) -> Answer<Arc<File>> {
        let (item, perms) = match self.table.get(item)? {
            Descriptor::File(file) => (&file.file, file.perms),
            Descriptor::Dir(folder) => (&folder.dir, folder.perms),
        };
        Ok(if perms == FsPerms::ReadWrite { Ok(Arc::clone(item)) } else { Err(ErrorCode::NotPermitted) })
    }

    fn in_folder<T>(&self, folder: &Handle, name: &str, act: impl FnOnce(&File) -> rustix::io::Result<T>) -> Answer<T> {
        let folder = if is_plain_name(name) { self.changeable(folder)? } else { Err(ErrorCode::NotPermitted) };
        Ok(folder.and_then(|folder| act(&folder).map_err(error_code)))
    }

    fn keep(&mut self, item: Arc<File>) {
        if self.kept.len() < MOST_KEPT {
            self.kept.push(item);
        }
    }
}

fn open(folder: &File, name: &str, flags: OFlags) -> rustix::io::Result<File> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    fs::openat(folder, name, flags, Mode::RUSR | Mode::WUSR).map(File::from)
}
