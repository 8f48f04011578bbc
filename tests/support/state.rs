//! Keeps the tests out of the user's own home and state folders.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Makes a folder that lasts until the process exits, and names it in `XDG_STATE_HOME`. `HOME` is an empty one in it.
pub fn folder() -> &'static Path {
    extern "C" fn remove() {
        let _ = FOLDER.get().map(fs::remove_dir_all);
    }
    FOLDER.get_or_init(|| {
        let folder = tempfile::Builder::new().prefix("drawknife-state-").tempdir_in("/var/tmp").unwrap().keep();
        // Some servers run as another user.
        fs::set_permissions(&folder, Permissions::from_mode(0o1777)).unwrap();
        fs::create_dir(folder.join("home")).unwrap();
        // SAFETY: every test comes here, for its workspace, before it runs anything that reads variables outside std.
        unsafe {
            std::env::set_var("XDG_STATE_HOME", &folder);
            std::env::set_var("HOME", folder.join("home"));
            std::env::remove_var("XDG_CONFIG_HOME");
            libc::atexit(remove);
        }
        folder
    })
}

/// A state folder for the servers of one workspace.
pub fn of(workspace: &Path) -> PathBuf {
    folder().join(workspace.iter().nth(3).unwrap_or_default())
}
