//! The turn for a save that is one rename, which needs no work folder.
//!
//! A link takes the work folder's name, in the workspace and beside the file, and the new file is staged among the
//! history, which git does not see. The link leads to `HOLDER/FOLDER`: who has the turn, and where the second link is.
//! With work folders to make, sync and free, an edit of 20 KB takes 35% longer, and 65% in a subfolder.

use super::step::{self, NEW};
use super::system::System;
use super::work_folder::WorkFolder;
use crate::workspace::Place;

pub struct Marks {
    pub file: Place,
    /// The start of the staged file's name.
    pub stem: Place,
    links: Vec<Place>,
    target: String,
}

impl Marks {
    /// Absent if somebody has the turn, or if nothing can be moved from `shelf` to `file`.
    pub fn take(system: System, holder: &str, shelf: &Place, file: &Place) -> Option<Marks> {
        let (stem, target) = (shelf.join(holder), format!("{holder}/{}", file.parent().path));
        let mut folders = vec![file.at(""), file.parent()];
        folders.dedup();
        system.make_link(&stem, &target).ok()?;
        let mut marks = Marks { file: file.clone(), stem, links: Vec::new(), target };
        // A second name is refused if the name is taken, and also across mounts.
        for WorkFolder(link) in folders.iter().map(WorkFolder::of) {
            marks.stem.link(&link).ok()?;
            marks.links.push(link);
        }
        Some(marks)
    }

    pub fn are_ours(&self) -> bool {
        self.links.iter().all(|link| is_mark(link, &self.target))
    }
}

impl Drop for Marks {
    fn drop(&mut self) {
        // What cannot be removed is left to the next call, and to the pruning of the history.
        self.links.iter().rev().for_each(|link| clear(link, &self.target));
        [step::file(&self.stem, NEW), self.stem.clone()].iter().for_each(|file| _ = file.remove());
    }
}

/// Whether a link with this target is a mark.
pub fn is_target(target: &str) -> bool {
    target.split_once('/').is_some_and(|(holder, _)| holder.contains('.') && !holder.starts_with('.'))
}

/// The folder, from the workspace, that has a mark's second link.
pub fn folder_of(target: &str) -> &str {
    target.split_once('/').map_or("", |(_, folder)| folder)
}

/// Removes a link unless it is another holder's by now.
pub fn clear(link: &Place, target: &str) {
    if is_mark(link, target) {
        let _ = link.remove();
    }
}

pub fn is_mark(link: &Place, target: &str) -> bool {
    link.read_link().is_ok_and(|found| found == target)
}
