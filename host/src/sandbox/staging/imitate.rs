//! A new file or folder that takes after an old one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

use xattr::FileExt;

/// Whether `file` can now stand in for `like`. Access widens only at the last steps, and only to what `like` allows.
pub fn file(file: &File, like: &File) -> io::Result<bool> {
    let (have, want) = (file.metadata()?, like.metadata()?);
    let is_alike = take_owner(file, &have, &want).and_then(|()| take_attributes(file, like)).is_ok();
    // Its group may be another, which gets what anybody has.
    let mode = if is_alike { want.mode() & 0o7777 } else { want.mode() & 0o707 | (want.mode() & 0o7) << 3 };
    let has_mode = file.set_permissions(Permissions::from_mode(mode)).is_ok();
    Ok(is_alike && has_mode && have.dev() == want.dev() && !is_mount_point(like))
}

/// Lets in the others who may change `parent`, so that they can clear up after a crash of ours.
pub fn share_folder(folder: &File, parent: &File) -> io::Result<()> {
    let want = parent.metadata()?;
    if want.mode() & 0o022 == 0 && want.uid() == rustix::process::geteuid().as_raw() {
        return Ok(());
    }
    let have = folder.metadata()?;
    take_owner(folder, &have, &want).or_else(|_| fchown(folder, None, Some(want.gid())))?;
    folder.set_permissions(Permissions::from_mode(want.mode() & 0o7777 | 0o700))
}

fn take_owner(item: &File, have: &Metadata, want: &Metadata) -> io::Result<()> {
    let is_same = (have.uid(), have.gid()) == (want.uid(), want.gid());
    if is_same { Ok(()) } else { fchown(item, Some(want.uid()), Some(want.gid())) }
}

fn take_attributes(file: &File, like: &File) -> io::Result<()> {
    let (have, wanted) = (attributes(file)?, attributes(like)?);
    // A folder's default ACL would let in users whom the original keeps out.
    for name in have.keys().filter(|name| !wanted.contains_key(*name)) {
        file.remove_xattr(name)?;
    }
    // A security label that is right already may be one that we are not allowed to set.
    for (name, value) in wanted.iter().filter(|(name, value)| have.get(*name) != Some(value)) {
        file.set_xattr(name, value)?;
    }
    Ok(())
}

fn attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    match file.list_xattr() {
        Err(error) if error.raw_os_error() == Some(libc::ENOTSUP) => Ok(BTreeMap::new()),
        names => names?.map(|name| Ok((name.clone(), file.get_xattr(name)?.unwrap_or_default()))).collect(),
    }
}

/// A file that is mounted on its own cannot be renamed over. Only Linux has such mounts.
fn is_mount_point(_file: &File) -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, StatxAttributes, StatxFlags, statx};
        if let Ok(status) = statx(_file, "", AtFlags::EMPTY_PATH, StatxFlags::empty()) {
            return status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT);
        }
    }
    false
}
