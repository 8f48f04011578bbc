//! The folders that a change set has to make.

use std::collections::BTreeMap;

use super::{Change, New};
use crate::refusal::{PathProblem, Refusal};
use crate::workspace::{Kind, Place};

/// Those that it names, and those that are missing above what it puts in place.
pub fn missing_folders(changes: &[Change]) -> Result<Vec<Place>, Refusal> {
    let named: BTreeMap<_, _> = changes.iter().map(|change| (change.place.absolute(), change)).collect();
    let was_folder = |change: &Change| change.old.as_ref().is_some_and(|old| old.status.kind == Kind::Folder);
    // Whether each folder met so far has to be made.
    let (mut known, mut missing) = (BTreeMap::new(), Vec::new());
    for change in changes {
        let deepest = match change.new {
            New::Nothing => continue,
            New::Folder { .. } => change.place.clone(),
            _ if change.old.is_some() => continue,
            _ => change.place.parent(),
        };
        let (mut folder, mut is_missing) = (deepest.at(""), false);
        for name in deepest.path.split('/').filter(|name| !name.is_empty()) {
            folder = folder.join(name);
            let path = folder.absolute();
            if let Some(&known) = known.get(&path) {
                is_missing = known;
                continue;
            }
            is_missing = match named.get(&path).map(|change| (&change.new, was_folder(change))) {
                Some((New::Nothing, _)) => true,
                Some((New::Folder { .. }, was_folder)) => !was_folder,
                Some(_) => return Err(folder.refuse(PathProblem::NotFolder)),
                None if is_missing => true,
                None => match folder.status().map_err(|error| folder.failed(error))? {
                    Some(status) if status.kind != Kind::Folder => return Err(folder.refuse(PathProblem::NotFolder)),
                    status => status.is_none(),
                },
            };
            known.insert(path, is_missing);
            missing.extend(is_missing.then(|| folder.clone()));
        }
    }
    Ok(missing)
}
