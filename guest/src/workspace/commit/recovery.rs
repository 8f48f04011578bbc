//! Taking back what a dead holder left half done, and clearing its files.
//!
//! Anybody may have written what is found here. So it is acted on only where the file tools may
//! change a file: in a workspace, by a way with no link, and not under `.git`.

use std::collections::BTreeMap;

use super::Lease;
use super::marks;
use super::record::Entry;
use super::rollback::Rollback;
use super::step::Step;
use super::system::{System, exists, leads_nowhere};
use super::turn::{Found, Wait};
use super::work_folder::{FOLDERS, GITIGNORE, LEASE, NEEDED, RECORD, WorkFolder, parse};
use crate::note::Note;
use crate::refusal::{PathProblem, Refusal};
use crate::text::clip;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::fs::is_temporary;
use crate::workspace::paths::Resolved;
use crate::workspace::{Place, Workspace};

type Folders = BTreeMap<String, WorkFolder>;

impl Workspace {
    /// Comes before each call. With nothing to recover, it costs one look at each workspace.
    pub fn recover(&mut self) {
        for top in self.tops().into_iter().filter(|_| !self.read_only).collect::<Vec<_>>() {
            let anchor = WorkFolder::of(&top);
            if exists(&anchor.0) == Ok(true) {
                let mut lease = Lease::new(System(self.imports.staging));
                // A live holder is left alone, and `mend` tells of its own failure.
                let _ =
                    lease.take(&anchor, Wait::ForSignOfLife).and_then(|found| self.mend(&mut lease, &anchor, found));
            }
        }
    }

    /// Deals with what was found in a work folder whose turn is ours.
    pub(super) fn mend(&mut self, lease: &mut Lease, folder: &WorkFolder, found: Found) -> Result<(), ErrorCode> {
        if let Some(target) = &found.mark
            && let Ok(Some(beside)) = self.locate(folder, marks::folder_of(target))
        {
            marks::clear(&WorkFolder::of(&beside).0, target);
        }
        let litter = litter(&found.names, lease);
        if litter.is_empty() && !found.took_over {
            return Ok(());
        }
        let lists: Vec<_> = litter.into_iter().filter(|name| parse(name).1 == FOLDERS).collect();
        let outcome = self.listed_folders(lease, folder, &lists).and_then(|others| {
            let note = self.take_back_record(lease, folder, &others)?;
            // If this fails, the files are in order all the same, and the next call tries again.
            let _ = clear(lease, folder, &others, &lists);
            Ok(note)
        });
        let (note, outcome) = match outcome {
            Ok(note) => (note, Ok(())),
            Err(refusal) => {
                (Note::NotRecovered { folder: folder.0.shown() }, Err(code_of(&refusal).unwrap_or(ErrorCode::Io)))
            }
        };
        self.note(note);
        outcome
    }

    /// Takes the turn in each work folder that the anchor's lists name, and gives them by those names.
    fn listed_folders(&self, lease: &mut Lease, anchor: &WorkFolder, lists: &[&String]) -> Result<Folders, Refusal> {
        let (mut folders, failed) = (Folders::new(), |error| anchor.0.failed(error));
        for list in lists {
            for line in anchor.read(list).map_err(failed)?.split(|&byte| byte == b'\n') {
                if let Ok(name) = serde_json::from_slice::<String>(line)
                    && !folders.contains_key(&name)
                    && let Some(folder) = self.locate(anchor, &name)?.map(|found| WorkFolder::of(&found))
                    && exists(&folder.0).map_err(failed)?
                {
                    lease.take(&folder, Wait::ForTurn).map_err(failed)?;
                    folders.insert(name, folder);
                }
            }
        }
        Ok(folders)
    }

    fn take_back_record(&self, lease: &mut Lease, anchor: &WorkFolder, others: &Folders) -> Result<Note, Refusal> {
        let text = anchor.read(RECORD).map_err(|error| anchor.0.failed(error))?;
        let Ok(entries) = serde_json::from_slice::<Vec<Entry>>(&text) else { return Ok(Note::Cleared) };
        let mut rollback = Rollback::default();
        for (number, Entry { action, path, folder, stem, leaves, moves }) in entries.into_iter().enumerate().rev() {
            lease.renew()?;
            let folder = if folder.is_empty() { Some(anchor) } else { others.get(&folder) };
            let stem = folder.filter(|_| !stem.contains(['/', '\0'])).map(|folder| folder.0.join(&stem));
            // It is looked up only now, since taking back a later step may have put a link on the way.
            match self.locate(anchor, &path)?.filter(|place| !place.path.is_empty()).zip(stem) {
                Some((place, stem)) => rollback.take_back(number, Step { action, place, stem, leaves, moves }),
                None => rollback.leave(number, clip(&path, 200)),
            }
        }
        let (left, settled) = rollback.finish(lease, anchor);
        settled.map(|()| Note::TakenBack { left })
    }

    /// Absent unless the name leads straight to a place that the file tools may change.
    fn locate(&self, anchor: &WorkFolder, name: &str) -> Result<Option<Place>, Refusal> {
        let path = if name.starts_with('/') { name.into() } else { anchor.0.parent().join(name).absolute() };
        match self.resolve_with(&path, false, &|_| false) {
            Ok(Resolved { place, in_git, .. }) => {
                let is_allowed = place.absolute() == path
                    && !in_git
                    && !place.root.read_only
                    && !place.path.split('/').any(is_temporary);
                Ok(is_allowed.then_some(place))
            }
            Err(refusal) if code_of(&refusal).is_some_and(|error| !leads_nowhere(error)) => Err(refusal),
            Err(_) => Ok(None),
        }
    }
}

/// Leaves out the files that a record in another work folder counts on, which are that one's to clear.
fn litter<'a>(names: &'a [String], lease: &Lease) -> Vec<&'a String> {
    let mut kept: Vec<_> =
        names.iter().map(|name| parse(name)).filter(|name| name.1 == NEEDED).map(|name| name.0).collect();
    kept.push(&lease.holder);
    names.iter().filter(|name| *name != GITIGNORE && parse(name).1 != LEASE && !kept.contains(&parse(name).0)).collect()
}

fn clear(lease: &mut Lease, anchor: &WorkFolder, others: &Folders, lists: &[&String]) -> Result<(), ErrorCode> {
    let is_listers = |name: &&String| lists.iter().any(|list| parse(list).0 == parse(name).0);
    for folder in others.values() {
        let _ = lease.renew();
        folder.remove(folder.names()?.iter().filter(is_listers))?;
    }
    // The lists go only now, since they lead to the rest.
    anchor.remove(litter(&anchor.names()?, lease).into_iter())
}

fn code_of(refusal: &Refusal) -> Option<ErrorCode> {
    if let Refusal::Path { problem: PathProblem::System(error), .. } = refusal { Some(*error) } else { None }
}
