//! The folder that commands get as `XDG_CACHE_HOME`.
//!
//! It holds a link to each thing in the user's own cache folder, so those stay visible, and no more
//! writable than they were. What a tool adds beside them stays here, where no unconfined tool looks.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use super::places::{entries, expand};

/// Tools that fail on a cache that they cannot write. They get no link, and so start one of their own.
const UNSHARED: &str = "bazel ccache composer deno golangci-lint node-gyp sccache staticcheck virtualenv zig";
/// The same, where the stores are read-only.
const UNSHARED_STORES: &str = "go-build pip pnpm uv yarn";

pub fn users() -> Option<PathBuf> {
    expand("$XDG_CACHE_HOME").next()
}

/// Makes the folder or brings it up to date, and gives its canonical path.
pub fn prepare(with_stores: bool) -> Option<PathBuf> {
    let (users, mut hasher) = (users(), DefaultHasher::new());
    (&users, with_stores).hash(&mut hasher);
    let all = format!("drawknife-cache-{}", rustix::process::geteuid().as_raw());
    // On a disk, if it can be.
    let parents = [PathBuf::from("/var/tmp"), std::env::temp_dir()].into_iter();
    let all = parents.filter_map(|parent| parent.canonicalize().ok()).find_map(|parent| private(parent.join(&all)))?;
    let cache = private(all.join(format!("{:08x}", hasher.finish() as u32)))?;

    for gone in entries(&cache).map(|entry| entry.path()).filter(|link| !link.exists()) {
        let _ = fs::remove_file(gone);
    }
    let unshared = [UNSHARED, if with_stores { "" } else { UNSHARED_STORES }].join(" ");
    for entry in users.iter().flat_map(|users| entries(users)) {
        if !unshared.split(' ').any(|name| entry.file_name() == name) {
            link(&entry.path(), &cache.join(entry.file_name()));
        }
    }
    Some(cache)
}

fn private(folder: PathBuf) -> Option<PathBuf> {
    let _ = DirBuilder::new().mode(0o700).create(&folder);
    // Anyone may have taken the name first.
    let found = folder.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0)
        .then_some(folder)
}

/// The user's own takes the place of anything that a command has cached under its name.
fn link(target: &Path, name: &Path) {
    if !name.read_link().is_ok_and(|old| old == target) {
        let _ = fs::remove_file(name).or_else(|_| fs::remove_dir_all(name));
        let _ = symlink(target, name);
    }
}
