//! Where a confined command may write.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::git;

/// `/dev/shm` holds POSIX semaphores, and `/dev/pts` the terminals that a command makes for itself.
const SCRATCH: [&str; 2] = ["/tmp", "/dev/shm"];
const DEVICES: [&str; 8] = ["null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts"];

/// `workspaces` and `allowed` are canonical.
pub fn writable(workspaces: &[PathBuf], allowed: &[PathBuf], cache: Option<&Path>) -> Vec<PathBuf> {
    let mut paths = [workspaces, allowed].concat();
    paths.extend(SCRATCH.iter().map(Path::new).chain(cache).filter_map(|path| path.canonicalize().ok()));
    if let Some(temporary) = std::env::var_os("TMPDIR").map(PathBuf::from) {
        // Inside a writable folder it needs no grant, and a command may have swapped it for a link.
        let mut above = temporary.ancestors().skip(1).filter_map(|folder| folder.canonicalize().ok());
        if temporary.is_absolute() && !above.any(|folder| is_under(&folder, &paths)) {
            paths.extend(temporary.canonicalize());
        }
    }
    let repositories: Vec<_> = workspaces.iter().filter_map(|workspace| git::folder(workspace, &paths)).collect();
    paths.extend(repositories);
    paths.extend(DEVICES.map(|device| Path::new("/dev").join(device)));
    paths
}

pub fn is_under(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Makes or finds the cache folder of this user's confined commands.
///
/// It lies apart from the user's own caches, where no unconfined tool looks, and on a disk if it can.
pub fn cache() -> Option<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let name = format!("drawknife-cache-{user}");
    [PathBuf::from("/var/tmp"), std::env::temp_dir()].into_iter().map(|parent| parent.join(&name)).find(|cache| {
        let _ = DirBuilder::new().mode(0o700).create(cache);
        // Anyone may have taken the name first.
        let found = cache.symlink_metadata();
        cache.is_absolute() && found.is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o022 == 0)
    })
}
