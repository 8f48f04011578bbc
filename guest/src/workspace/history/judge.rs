//! Which of the differences that a command left are its change.

use std::collections::{BTreeMap, BTreeSet};

use super::capture::Differences;
use super::mirror::{Item, Mirror, under};
use super::reach::Reach;
use crate::change::{State, Step, Why};

/// A git folder without one of these is no repository, or has lost its branches.
const VITAL: [&str; 5] = ["HEAD", "config", "objects", "refs", "refs/heads"];

/// Empty unless one of them [is worth a change](is_weighty).
pub fn steps(differences: &Differences, reach: &Reach, mirror: &Mirror) -> Vec<Step> {
    let unkept = differences.values().filter(|(old, new)| old.state.unkept().is_some() && old.stamp != new.stamp);
    let vanished: BTreeSet<u64> = unkept.map(|(old, _)| old.stamp).collect();
    let (mut steps, mut unseen, mut git_folders) = (BTreeMap::new(), BTreeSet::new(), BTreeMap::new());
    for (key, (old, new)) in differences {
        if old.state.is_absent() && key.match_indices('/').any(|(slash, _)| unseen.contains(&key[..slash])) {
            continue;
        }
        if let Some(folder) = reach.git_folder(key)
            && !*git_folders.entry(folder).or_insert_with(|| is_made_or_destroyed(folder, differences, mirror))
        {
            // Git logs every commit, checkout and reset there.
            if key.ends_with("/logs/HEAD") {
                let branches = State::Unkept { why: Why::Git, stamp: 0 };
                steps.insert(folder, (branches.clone(), branches));
            }
            continue;
        }
        let is_moved = old.state.is_absent() && vanished.contains(&new.stamp);
        let before = if is_moved { State::Unkept { why: Why::Moved, stamp: new.stamp } } else { old.state.clone() };
        // What appears in a folder that could not be seen into may have been there all along.
        let was_closed = before.is_folder() && before.mode().is_some_and(|mode| mode & 0o500 != 0o500);
        if was_closed || (before.unkept().is_some() && (is_moved || old.stamp == new.stamp)) {
            unseen.insert(&key[..]);
        }
        if before != new.state && !(old.state.unkept().is_some() && old.stamp == new.stamp) {
            steps.insert(key, (before, new.state.clone()));
        }
    }
    let steps = Vec::from_iter(steps.into_iter().map(|(key, (before, after))| Step::new(key.into(), before, after)));
    if steps.iter().any(is_weighty) { steps } else { Vec::new() }
}

/// Builds write ignored files, and git moves branches, all day. That alone is no change.
pub fn is_weighty(step: &Step) -> bool {
    match step.uncovered() {
        Some(Why::Ignored) => step.after.is_absent(),
        Some(Why::Git | Why::Special | Why::Moved) => false,
        _ => true,
    }
}

/// All else that happens in a git folder is git's own work, which git can take back.
fn is_made_or_destroyed(folder: &str, differences: &Differences, mirror: &Mirror) -> bool {
    let is_other =
        |(old, new): &(Item, Item)| old.stamp != new.stamp && (old.state.is_folder() || new.state.is_folder());
    let is_replaced = |key: &str| differences.get(key).is_some_and(is_other);
    let gone = under(differences, folder).filter(|(_, (old, new))| !old.state.is_absent() && new.state.is_absent());
    let objects = format!("{folder}/objects");
    let has_pack = under(&mirror.items, &format!("{objects}/pack")).any(|(key, _)| key.ends_with(".pack"));
    let is_vital = |inside: &str| {
        // Git removes objects itself once it has packed them.
        let is_object = inside.starts_with("objects/") && !inside.contains("tmp_") && !inside.contains("/info");
        VITAL.contains(&inside) || inside.ends_with("objects/pack") || (is_object && !has_pack)
    };
    is_replaced(folder) || is_replaced(&objects) || gone.map(|(key, _)| &key[folder.len() + 1..]).any(is_vital)
}
