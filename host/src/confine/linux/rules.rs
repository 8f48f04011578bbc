//! The Landlock ruleset.
//!
//! Landlock only grants, and a grant holds for all that lies beneath. So a path is left out of a
//! folder by granting each of its siblings, and each sibling of the folders on the way to it.

use std::collections::HashSet;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError,
};

use crate::confine::places::entries;
use crate::confine::policy::Policy;

/// Paths that do not exist are skipped. The error says why this system cannot confine.
pub fn ruleset(policy: &Policy, unreadable: &[PathBuf], unwritable: &[PathBuf]) -> Result<OwnedFd, String> {
    let missing = || "it needs Linux 5.19 or later with Landlock enabled".to_owned();
    match build(policy, unreadable, unwritable) {
        Ok(ruleset) => ruleset.ok_or_else(missing),
        Err(RulesetError::HandleAccesses(_)) => Err(missing()),
        Err(error) => Err(error.to_string()),
    }
}

fn build(policy: &Policy, unreadable: &[PathBuf], unwritable: &[PathBuf]) -> Result<Option<OwnedFd>, RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    // A new device node would be a way to write to the disk beneath everything.
    let granted = writes & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    // Listing stays free: it too is granted by whole trees, and the home folder must be listable.
    let reads = BitFlags::from(AccessFs::ReadFile);
    let ruleset = Ruleset::default()
        // The first version forbids every rename between folders, which breaks most builds.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2) | reads)?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .create()?;
    let readable = [&policy.hidden.except[..], &["/".into()]].concat();
    let rules = rules(&readable, unreadable, reads).chain(rules(&policy.writable, unwritable, granted));
    Ok(ruleset.add_rules(rules.map(Ok::<_, RulesetError>))?.into())
}

fn rules(roots: &[PathBuf], holes: &[PathBuf], access: BitFlags<AccessFs>) -> impl Iterator<Item = PathBeneath<File>> {
    // A rule is tied to an inode, and a second mount can show one of these under another name.
    let closed: HashSet<_> = holes.iter().flat_map(|hole| hole.ancestors()).collect();
    let closed: Vec<_> = closed.iter().filter_map(|path| path.metadata().ok()).map(|it| (it.dev(), it.ino())).collect();
    roots.iter().flat_map(|root| without(root, holes)).filter_map(move |path| {
        let file = File::options().read(true).custom_flags(libc::O_PATH | libc::O_NOFOLLOW).open(&path).ok()?;
        let found = file.metadata().ok().filter(|it| !closed.contains(&(it.dev(), it.ino())))?;
        let access = if found.is_dir() { access } else { access & AccessFs::from_file(ABI::V3) };
        // A command may have put a link in the place of a folder above one that is writable.
        let is_moved = access.contains(AccessFs::WriteFile) && path.canonicalize().ok()? != path;
        (!found.is_symlink() && !is_moved).then(|| PathBeneath::new(file, access))
    })
}

/// The fewest paths that take in all of `root` but the `holes`.
pub fn without(root: &Path, holes: &[PathBuf]) -> Vec<PathBuf> {
    let holes: Vec<_> = holes.iter().filter(|hole| hole.starts_with(root)).cloned().collect();
    if holes.is_empty() {
        return vec![root.to_owned()];
    }
    if holes.iter().any(|hole| hole == root) || root.is_symlink() {
        return Vec::new();
    }
    // The way to a hole may lead through a folder that cannot be listed.
    let ways: HashSet<_> = holes.iter().filter_map(|hole| hole.strip_prefix(root).ok()?.iter().next()).collect();
    let beside = entries(root).filter(|entry| !ways.contains(&*entry.file_name())).map(|entry| entry.path());
    beside.chain(ways.iter().flat_map(|way| without(&root.join(way), &holes))).collect()
}
