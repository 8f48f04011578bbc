//! From changes to steps, with every new file made ready in a work folder.

use std::collections::BTreeSet;

use super::folders::missing_folders;
use super::in_place::copy;
use super::step::{self, Action, NEW, OLD, Step};
use super::system::create;
use super::{Change, Content, Lease, New, Original};
use crate::note::Note;
use crate::refusal::Refusal;
use crate::wasi::filesystem::types::Descriptor;
use crate::workspace::fs::place::{sync, write_all};
use crate::workspace::{Kind, Place, Reader, Workspace};

/// So many files are written before any is synced, which lets the disk take them together.
const MOST_UNSYNCED: usize = 64;

pub struct Planned<'a> {
    pub step: Step,
    /// What must still be at its place.
    pub old: Option<&'a Original>,
    /// What it puts there, if that is new content.
    pub content: Option<&'a Content>,
    /// The new file takes the old one's mode as it is at the last moment.
    pub imitates: bool,
    /// The file that it moves.
    pub source: Option<&'a Original>,
}

#[derive(Default)]
pub struct Staged<'a> {
    /// In order.
    pub planned: Vec<Planned<'a>>,
    /// Set after the last step.
    pub modes: Vec<(&'a Place, u32)>,
    /// The identities of the files that are written in place.
    pub overwritten: BTreeSet<u128>,
    pub notes: Vec<Note>,
    /// The latest files, not yet synced. Closed once they are in place, they tell watchers that they were written.
    pub open: Vec<(Place, Descriptor)>,
}

impl Staged<'_> {
    /// A single rename happens whole or not at all.
    pub fn needs_record(&self) -> bool {
        let [first, rest @ ..] = &self.planned[..] else { return false };
        !rest.is_empty() || first.step.action == Action::Overwrite || !self.modes.is_empty()
    }

    pub fn new_folders(&self) -> impl Iterator<Item = &Place> {
        self.planned
            .iter()
            .filter(|planned| planned.step.action == Action::MakeFolder)
            .map(|planned| &planned.step.place)
    }

    pub fn sync(&self, lease: &mut Lease) -> Result<(), Refusal> {
        self.open
            .iter()
            .try_for_each(|(place, file)| sync(file).map_err(|error| place.failed(error)).and(lease.keep_alive()))
    }
}

pub struct Stage<'a, 'w> {
    workspace: &'w mut Workspace,
    lease: &'w mut Lease,
    staged: Staged<'a>,
    linked_elsewhere: BTreeSet<u128>,
    stems: usize,
}

impl<'a, 'w> Stage<'a, 'w> {
    pub fn all(
        workspace: &'w mut Workspace,
        lease: &'w mut Lease,
        changes: &'a [Change],
    ) -> Result<Staged<'a>, Refusal> {
        lease.changing.extend(changes.iter().map(|change| change.place.absolute()));
        let is_marked = |change: &Change| lease.is_marked_for(&change.place) && change.like().is_some();
        if !matches!(changes, [only] if is_marked(only)) {
            lease.marks = None;
        }
        let linked_elsewhere = workspace.linked_elsewhere(lease, changes.iter().filter_map(Change::like))?;
        let mut stage = Stage { workspace, lease, staged: Staged::default(), linked_elsewhere, stems: 0 };
        for folder in missing_folders(changes)? {
            let (stem, _) = stage.stem(&folder)?;
            stage.push(Action::MakeFolder, &folder, stem, None);
        }
        changes.iter().try_for_each(|change| stage.add(change))?;
        stage.staged.planned.sort_by(|Planned { step: a, .. }, Planned { step: b, .. }| {
            let by_path = a.place.path.cmp(&b.place.path);
            a.action.cmp(&b.action).then(if a.action == Action::RemoveFolder { by_path.reverse() } else { by_path })
        });
        if stage.staged.needs_record() {
            if stage.lease.marks.take().is_some() {
                return Stage::all(stage.workspace, stage.lease, changes);
            }
            stage.keep_old_files()?;
        }
        Ok(stage.staged)
    }

    fn keep_old_files(&mut self) -> Result<(), Refusal> {
        for index in 0..self.staged.planned.len() {
            self.lease.keep_alive()?;
            let Planned { step, old: Some(old), .. } = &self.staged.planned[index] else { continue };
            match (step.action, step.file(OLD), *old) {
                (Action::Overwrite, kept, old) => self.copy(old, &kept)?,
                (Action::Replace, kept, old) => self.link_or_copy(old, &kept)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, change: &'a Change) -> Result<(), Refusal> {
        let Change { place, old, new } = change;
        let failed = |error| place.failed(error);
        let (mut old, was) = (old.as_deref(), old.as_ref().map(|old| old.status.kind));
        let stays = match new {
            New::File { .. } | New::Moved(_) => was == Some(Kind::File),
            New::Folder { .. } => was == Some(Kind::Folder),
            New::Nothing | New::Link(_) => false,
        };
        if let Some(gone) = old.take_if(|_| !stays) {
            let (stem, _) = self.stem(place)?;
            match was {
                Some(Kind::Folder) => self.push(Action::RemoveFolder, place, stem, None),
                _ => self.push(Action::Remove, place, stem, Some(gone)),
            };
        }
        let put = |otherwise| if old.is_some() { Action::Replace } else { otherwise };
        match new {
            New::Nothing => {}
            New::Folder { mode } => self.staged.modes.extend(mode.map(|mode| (place, mode))),
            New::Link(target) => {
                let (stem, _) = self.stem(place)?;
                self.lease.system.make_link(&step::file(&stem, NEW), target).map_err(failed)?;
                self.push(Action::MoveIn, place, stem, None);
            }
            New::Moved(moved) => {
                let (stem, _) = self.stem(place)?;
                self.link_or_copy(moved, &step::file(&stem, NEW))?;
                self.push(put(Action::MoveIn), place, stem, old).source = Some(moved);
            }
            New::File { content, mode, like } => {
                let (stem, can_stand_in) = self.write(place, content, *mode, change.like())?;
                let stays_here = change.like().zip(old).is_some_and(|(like, old)| like.identity == old.identity);
                let (action, stem) = match change.like().filter(|_| !can_stand_in) {
                    None => (put(Action::Create), stem),
                    Some(file) if stays_here => {
                        self.staged.modes.extend(mode.map(|mode| (place, mode)));
                        self.overwrite(file, stem, content);
                        return Ok(());
                    }
                    // It is changed where it is, and then moved.
                    Some(file) => match self.stem(place)? {
                        (link, _) if file.place.link(&step::file(&link, NEW)).is_ok() => {
                            self.overwrite(file, stem, content);
                            (put(Action::MoveIn), link)
                        }
                        _ => {
                            self.staged
                                .notes
                                .extend((file.status.links > 1).then(|| Note::Unlinked { path: place.shown() }));
                            (put(Action::Create), stem)
                        }
                    },
                };
                let planned = self.push(action, place, stem, old);
                (planned.content, planned.source) = (Some(content), like.as_deref());
                planned.imitates = stays_here && mode.is_none();
            }
        }
        Ok(())
    }

    /// Stages new content. False if a rename would harm the file that it comes from.
    fn write(
        &mut self,
        place: &Place,
        content: &Content,
        mode: Option<u32>,
        source: Option<&Original>,
    ) -> Result<(Place, bool), Refusal> {
        let (system, failed) = (self.lease.system, |error| place.failed(error));
        let (stem, is_beside) = self.stem(place)?;
        let staged = step::file(&stem, NEW);
        let is_usual = source.is_none() && mode.is_none();
        let file = if is_usual { create(&staged) } else { system.create_private(&staged) }.map_err(failed)?;
        content.each(|chunk, offset| write_all(&file, chunk, offset).map_err(failed).and(self.lease.keep_alive()))?;
        system.start_sync(&file);

        let mut can_stand_in = true;
        if let Some(source) = source {
            let is_alike =
                is_beside && (system.imitate(&file, &source.place).map_err(failed)? || self.renames_anyway());
            if self.linked_elsewhere.contains(&source.identity) {
                self.staged.notes.push(Note::Unlinked { path: place.shown() });
            } else {
                can_stand_in = is_alike && source.status.links <= 1;
            }
        }
        mode.filter(|_| can_stand_in).map_or(Ok(()), |mode| system.set_mode(&file, mode)).map_err(failed)?;
        self.sync_later(place, file)?;
        Ok((stem, can_stand_in))
    }

    fn renames_anyway(&self) -> bool {
        self.workspace.atomic && self.lease.system.0.is_none()
    }

    /// A file with several names is written once.
    fn overwrite(&mut self, file: &'a Original, stem: Place, content: &'a Content) {
        if self.staged.overwritten.insert(file.identity) {
            self.push(Action::Overwrite, &file.place, stem, Some(file)).content = Some(content);
        }
    }

    /// Filesystems without hard links say so in many ways, and a move may cross filesystems.
    fn link_or_copy(&mut self, file: &Original, to: &Place) -> Result<(), Refusal> {
        file.place.link(to).or_else(|_| self.copy(file, to))
    }

    fn copy(&mut self, file: &Original, to: &Place) -> Result<(), Refusal> {
        let (system, mut reader) = (self.lease.system, Reader::new(file.open()?));
        let copied = system.create_private(to).and_then(|to| {
            copy(&mut reader, &to, 0)?;
            system.start_sync(&to);
            system.imitate(&to, &file.place).map(|_| to)
        });
        self.sync_later(&file.place, copied.map_err(|error| file.place.failed(error))?)
    }

    fn sync_later(&mut self, place: &Place, file: Descriptor) -> Result<(), Refusal> {
        if self.staged.open.len() == MOST_UNSYNCED {
            self.staged.sync(self.lease)?;
            self.staged.open.clear();
        }
        self.staged.open.push((place.clone(), file));
        Ok(())
    }

    /// A new stem for the files of a step at `place`, and whether they can be renamed to it.
    fn stem(&mut self, place: &Place) -> Result<(Place, bool), Refusal> {
        if let Some(marks) = &self.lease.marks {
            return Ok((marks.stem.clone(), true));
        }
        let (folder, is_beside) = self.workspace.work_folder(self.lease, place)?;
        self.lease.hide_from_git(&folder).map_err(|error| place.failed(error))?;
        self.stems += 1;
        Ok((folder.file(&self.lease.holder, &self.stems.to_string()), is_beside))
    }

    fn push(&mut self, action: Action, place: &Place, stem: Place, old: Option<&'a Original>) -> &mut Planned<'a> {
        let step = Step { action, place: place.clone(), stem, leaves: None, moves: None };
        self.staged.planned.push_mut(Planned { step, old, content: None, imitates: false, source: None })
    }
}
