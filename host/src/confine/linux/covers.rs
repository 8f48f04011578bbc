//! Mounts that guard a path inside a writable folder, as when the workspace is the home folder.
//!
//! Landlock can only do that by freezing the folders above the path. That is what happens where
//! namespaces are forbidden. In the usual layout there is no such path, and nothing here is used.

use std::ffi::{CStr, CString, c_ulong};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use rustix::fs::{Mode, OFlags};
use rustix::process::{getegid, geteuid};

use super::checked;
use super::rules::without;

#[derive(Clone)]
pub struct Covers {
    mounts: Vec<(CString, Cover)>,
    /// What makes a user the same in a namespace of their own.
    identity: [(&'static CStr, String); 3],
}

#[derive(Clone, Copy)]
enum Cover {
    Folder,
    File,
    ReadOnly,
}

impl Covers {
    /// Nothing if there is nothing to cover, or if this system does not allow it.
    pub fn new(hidden: &[PathBuf], except: &[PathBuf], read_only: &[PathBuf]) -> Option<Covers> {
        static ALLOWED: OnceLock<bool> = OnceLock::new();
        let hidden = hidden.iter().flat_map(|path| without(path, except)).filter(|path| !path.is_symlink());
        let hidden = hidden.map(|path| (if path.is_dir() { Cover::Folder } else { Cover::File }, path));
        let all = read_only.iter().map(|path| (Cover::ReadOnly, path.clone())).chain(hidden);
        let mounts = all.filter_map(|(cover, path)| Some((CString::new(path.as_os_str().as_bytes()).ok()?, cover)));
        let same = |id: u32| format!("{id} {id} 1");
        let identity = [
            (c"/proc/self/setgroups", "deny".to_owned()),
            (c"/proc/self/gid_map", same(getegid().as_raw())),
            (c"/proc/self/uid_map", same(geteuid().as_raw())),
        ];
        let covers = Covers { mounts: mounts.collect(), identity };
        (!covers.mounts.is_empty() && *ALLOWED.get_or_init(|| covers.clone().try_out())).then_some(covers)
    }

    fn try_out(self) -> bool {
        let mut trial = Command::new("/bin/sh");
        // SAFETY: `enter` only makes system calls.
        unsafe { trial.args(["-c", ":"]).env_clear().pre_exec(move || self.enter()) };
        trial.spawn().map(|mut child| child.wait()).is_ok()
    }

    /// Gives the calling process its own mounts. Landlock then keeps it from changing them.
    pub fn enter(&self) -> io::Result<()> {
        // SAFETY: these namespaces change nothing that Rust relies on.
        let unshare = |flags| checked(unsafe { libc::unshare(flags) });
        if unshare(libc::CLONE_NEWNS).is_err() {
            unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
            for (file, text) in &self.identity {
                rustix::io::write(rustix::fs::open(*file, OFlags::WRONLY, Mode::empty())?, text.as_bytes())?;
            }
        }
        // Or the covers would spread to the user's own mounts.
        mount(c"", c"/", libc::MS_REC | libc::MS_SLAVE)?;
        for (path, cover) in &self.mounts {
            let covered = match cover {
                Cover::Folder => mount(c"tmpfs", path, libc::MS_RDONLY),
                // A device that may not be opened gives an error, where an empty file would mislead.
                Cover::File => bind(c"/dev/null", path, libc::MOUNT_ATTR_NODEV),
                Cover::ReadOnly => bind(path, path, 0),
            };
            // It may be gone, or lie under an earlier cover.
            if covered.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::NotFound) {
                return covered;
            }
        }
        Ok(())
    }
}

fn mount(source: &CStr, target: &CStr, flags: c_ulong) -> io::Result<()> {
    let (kind, options) = (c"tmpfs", c"mode=000");
    // SAFETY: all four are strings. The last two count only for a new filesystem.
    checked(unsafe { libc::mount(source.as_ptr(), target.as_ptr(), kind.as_ptr(), flags, options.as_ptr().cast()) })
        .map(drop)
}

fn bind(source: &CStr, target: &CStr, attributes: u64) -> io::Result<()> {
    mount(source, target, libc::MS_BIND | libc::MS_REC)?;
    let change =
        libc::mount_attr { attr_set: attributes | libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (path, size) = (target.as_ptr(), size_of_val(&change));
    // SAFETY: the call reads a string, and a record of the size given.
    checked(unsafe { libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path, 0, &raw const change, size) })
        .map(drop)
}
