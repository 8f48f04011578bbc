//! A policy made ready for use, and whether it still fits the disk.

use std::ffi::{OsStr, OsString};
use std::fs::{DirEntry, Metadata};
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::cache;
use super::env::Variables;
use super::notes::Unconfinable;
use super::places::{entries, is_under};
use super::policy::Policy;
use super::stores::Words;
use super::system::Restrictions;
use crate::{Bash, Options};

/// File times may lag the clock by this much.
const TICK: Duration = Duration::from_millis(20);

pub struct Setup {
    pub policy: Policy,
    pub restrictions: Restrictions,
    cache: Option<PathBuf>,
    with_stores: bool,
    programs: OsString,
    since: SystemTime,
    /// The folders that the policy depends on, and what they held just after `since`.
    listings: Vec<(PathBuf, Listing)>,
    /// A grant is tied to the folder that was there, not to its name.
    granted: Vec<(PathBuf, Option<u64>)>,
}

impl Setup {
    pub fn new(options: &Options, programs: &OsStr) -> Result<Setup, Unconfinable> {
        let since = SystemTime::now() - TICK;
        let with_stores = options.bash != Bash::Strict;
        let cache = cache::prepare(with_stores);
        let policy = Policy::new(options, programs, cache.as_deref());
        let folders = policy.depends_on().into_iter().filter(|folder| folder.is_dir());
        let listings = folders.map(|folder| (folder.clone(), listing(&folder, &policy))).collect();
        let restrictions = Restrictions::new(&policy).map_err(Unconfinable)?;
        let granted = policy.writable.iter().filter(|path| !path.starts_with("/dev"));
        let granted = granted.map(|path| (path.clone(), inode(path))).collect();
        Ok(Setup { policy, restrictions, cache, with_stores, programs: programs.to_owned(), since, listings, granted })
    }

    /// Points tools at folders that they may write in.
    pub fn redirect(&self, variables: &mut Variables, command: &Words) {
        let Some(cache) = &self.cache else { return };
        // On macOS the variable would lead some tools away from their stores in `~/Library/Caches`.
        if !self.with_stores || cfg!(not(target_os = "macos")) {
            variables.insert("XDG_CACHE_HOME".into(), cache.into());
        }
        if !self.with_stores {
            // npm reads its variables in any case.
            variables.retain(|name, _| !name.eq_ignore_ascii_case("npm_config_cache"));
            variables.insert("npm_config_cache".into(), cache.join("npm").into());
        }
        // uvx must write beside the user's installed tools, which are on `PATH`.
        if command.have("uvx,uv tool run") {
            variables.insert("UV_TOOL_DIR".into(), cache.join("uv-tools").into());
        }
        let temporary = std::env::temp_dir();
        if self.restrictions.obstacles().iter().any(|path| path.starts_with(&temporary)) {
            variables.insert("TMPDIR".into(), cache.into());
        }
    }

    /// Takes some tens of `stat` calls, where a new setup takes over a thousand system calls.
    pub fn is_current(&self, programs: &OsStr) -> bool {
        let changed = |found: Metadata| UNIX_EPOCH + Duration::new(found.ctime() as u64, found.ctime_nsec() as u32);
        let is_untouched = |folder: &Path| folder.metadata().is_ok_and(|found| changed(found) < self.since);
        self.programs == programs
            && self.listings.iter().all(|(folder, old)| is_untouched(folder) || listing(folder, &self.policy) == *old)
            && self.granted.iter().all(|(path, old)| inode(path) == *old)
    }
}

/// Each entry's name and inode, and a link's target.
type Listing = Vec<(OsString, u64, Option<PathBuf>)>;

/// No rule is tied to a hidden file, so it may be replaced, as agents do with theirs all the time.
/// In a writable folder its cover is, and a shell that was started ahead would lose that.
fn listing(folder: &Path, policy: &Policy) -> Listing {
    let hidden = policy.hidden.paths.iter().filter(|path| path.parent() == Some(folder));
    let hidden = hidden.filter(|path| !is_under(path, &policy.writable));
    let hidden: Vec<_> = hidden.filter_map(|path| path.file_name()).collect();
    let describe = |entry: DirEntry| {
        let name = entry.file_name();
        let inode = if hidden.contains(&&*name) { 0 } else { entry.ino() };
        let link = entry.file_type().is_ok_and(|kind| kind.is_symlink()).then(|| entry.path());
        (name, inode, link.and_then(|link| link.read_link().ok()))
    };
    let mut listing: Listing = entries(folder).map(describe).collect();
    listing.sort_unstable();
    listing
}

fn inode(path: &Path) -> Option<u64> {
    path.symlink_metadata().ok().map(|found| found.ino())
}
