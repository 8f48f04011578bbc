//! A change to one or more files, worked out in memory. Nothing happens on the disk until it is committed.

mod files;
mod names;
mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::commit::{ChangeSet, Lease, Original};
use super::fs::Spellings;
use super::open::stamps::Knowledge;
use super::paths::{Resolved, missing};
use super::{Kind, Place, Stamp, Workspace};
use crate::note::Note;
use crate::refusal::{PathProblem, Refusal};
use crate::text::common_prefix;
use files::{Changes, FileChange};

/// The most that one draft holds, unless the edit cap is set higher.
const MOST_BYTES: usize = 200_000_000;
/// Later missing paths get no suggestions, each of which costs a walk.
const MOST_SUGGESTED_FOR: usize = 3;

pub struct Draft<'w> {
    workspace: &'w mut Workspace,
    lease: Lease,
    changes: Changes,
    /// One for each of its files.
    states: Vec<State>,
    by_identity: BTreeMap<u128, usize>,
    spellings: Spellings,
    held_bytes: usize,
    missing_paths: usize,
    /// For the reply, once the change has landed.
    notes: Vec<Note>,
    /// How many replaced matches lay inside longer words.
    pub inside_words: u64,
}

struct State {
    knowledge: Knowledge,
    /// It has been found to be UTF-8 text.
    is_utf8: bool,
}

impl<'w> Draft<'w> {
    /// Waits for the turn to change the files at `paths`.
    pub fn begin<'a>(
        workspace: &'w mut Workspace,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Result<Draft<'w>, Refusal> {
        let paths: std::collections::BTreeSet<_> = paths.into_iter().filter(|_| !workspace.read_only).collect();
        let is_alone = paths.len() == 1;
        let found = paths.into_iter().filter_map(|path| workspace.resolve(path).ok());
        let files: Vec<_> = found
            .filter(|found| {
                !found.in_git
                    && !found.place.root.read_only
                    && found.status.is_some_and(|status| status.kind == Kind::File)
            })
            .collect();
        let lease = match &files[..] {
            [only] if is_alone && only.status.is_some_and(|status| status.links <= 1) => {
                workspace.lease_alone(&only.place)
            }
            _ => workspace.lease(files.iter().map(|found| &found.place)),
        }?;
        let (changes, states, by_identity, spellings, notes) = Default::default();
        Ok(Draft {
            workspace,
            lease,
            changes,
            states,
            by_identity,
            spellings,
            held_bytes: 0,
            missing_paths: 0,
            notes,
            inside_words: 0,
        })
    }

    /// Long work calls this often.
    pub fn keep_alive(&mut self) -> Result<(), Refusal> {
        self.lease.keep_alive()
    }

    pub fn max_file_bytes(&self) -> usize {
        self.workspace.max_file_bytes
    }

    /// Each path that the draft has met, what it will hold, and whether that was not there before.
    pub fn touched(&self) -> impl Iterator<Item = (&Place, Option<&[u8]>, bool)> {
        self.changes.names.values().map(|(place, index)| {
            let file = index.map(|index| &self.changes.files[index]);
            let is_new =
                file.is_some_and(|file| file.original.as_ref().is_none_or(|original| original.place != *place));
            (place, file.map(FileChange::bytes), is_new)
        })
    }

    pub fn commit(mut self) -> Result<(), Refusal> {
        for file in &mut self.changes.files {
            let original =
                file.original.as_ref().filter(|original| original.is_whole()).map(|original| &original.bytes);
            file.content.take_if(|new| {
                original.is_some_and(|old| old.len() == new.len() && common_prefix(old, new) == old.len())
            });
        }
        let stamp = |index: usize| match (&self.changes.files[index], self.states[index].knowledge) {
            // An edit does not show the model a change that it has missed.
            (_, Knowledge::Outdated) => Stamp::Outdated,
            (FileChange { original: Some(original), content: None }, _) => Stamp::of_original(original),
            (file, _) => Stamp::of(file.bytes()),
        };
        let mut stamps: Vec<_> =
            self.changes.names.values().map(|(place, file)| (place.clone(), file.map(stamp))).collect();
        // A path that is gone may be another spelling of one that is not.
        stamps.sort_by_key(|(_, stamp)| stamp.is_some());
        let changes = self.changes.finish();
        if changes.is_empty() {
            return Err(Refusal::NoChange);
        }
        self.workspace.commit(ChangeSet { changes, lease: self.lease })?;
        for (place, stamp) in stamps {
            match stamp {
                Some(stamp) => self.workspace.stamps.note(&place, stamp),
                None => self.workspace.stamps.forget(&place),
            }
        }
        self.notes.extend((self.inside_words > 0).then_some(Note::InsideWords(self.inside_words)));
        self.notes.into_iter().for_each(|note| self.workspace.note(note));
        Ok(())
    }

    fn resolve(&self, path: &str, follow_last: bool) -> Result<Resolved, Refusal> {
        let names = &self.changes.names;
        let mut found = self.workspace.resolve_with(path, follow_last, &|path| names.contains_key(path))?;
        if found.status.is_some() && self.spellings.of(&found.place) != &found.place {
            // It was met under another spelling. If that has been emptied, this one is free for a new file.
            let known = self.spellings.all(&found.place).find(|known| names[&known.absolute()].1.is_some());
            found.place = known.unwrap_or(&found.place).clone();
            found.status = None;
        }
        if found.place.root.read_only {
            return Err(found.refuse(PathProblem::OnlyToRead));
        }
        if found.in_git { Err(found.refuse(PathProblem::InGit)) } else { Ok(found) }
    }

    /// The draft's file of that name, which must exist.
    fn existing(&mut self, found: &Resolved) -> Result<usize, Refusal> {
        self.load(found)?.ok_or_else(|| {
            self.missing_paths += 1;
            let near = if self.missing_paths > MOST_SUGGESTED_FOR {
                Vec::new()
            } else {
                missing::suggestions(self.workspace, &found.place)
            };
            found.refuse(PathProblem::Missing { near, is_to_change: true })
        })
    }

    /// The draft's file of that name, loaded under its lease if it is new to the draft.
    fn load(&mut self, found: &Resolved) -> Result<Option<usize>, Refusal> {
        let place = &found.place;
        self.keep_alive()?;
        if let Some(&(_, index)) = self.changes.names.get(&place.absolute()) {
            return Ok(index);
        }
        if found.status.is_none() {
            return Ok(None);
        }
        found.file(self.workspace)?;
        self.workspace.claim(&mut self.lease, place)?;
        let original = Rc::new(Original::load(place, self.workspace.max_file_bytes)?);
        self.hold(original.bytes.len())?;
        self.changes.olds.insert(place.absolute(), Rc::clone(&original));
        let knowledge = self.workspace.stamps.knowledge(place, || Stamp::of_original(&original));
        if let Some(&index) = self.by_identity.get(&original.identity) {
            // Each name of a file has a stamp of its own, and the commit would renew them all.
            if self.states[index].knowledge != Knowledge::Outdated && knowledge != Knowledge::Unread {
                self.states[index].knowledge = knowledge;
            }
            self.name(place, Some(index));
            return Ok(Some(index));
        }

        self.by_identity.insert(original.identity, self.states.len());
        let index = self.add(Some(original), knowledge);
        self.name(place, Some(index));
        Ok(Some(index))
    }

    fn add(&mut self, original: Option<Rc<Original>>, knowledge: Knowledge) -> usize {
        self.changes.files.push(FileChange { original, content: None });
        self.states.push(State { knowledge, is_utf8: false });
        self.states.len() - 1
    }

    fn name(&mut self, place: &Place, file: Option<usize>) {
        self.spellings.add(place);
        self.changes.names.insert(place.absolute(), (place.clone(), file));
    }

    fn store(&mut self, index: usize, place: &str, content: Vec<u8>) -> Result<(), Refusal> {
        let cap = self.workspace.max_file_bytes;
        if content.len() > cap {
            return Err(Refusal::about(place, PathProblem::ResultTooLarge { cap }));
        }
        self.held_bytes -= self.changes.files[index].content.as_ref().map_or(0, Vec::len);
        let held = self.hold(content.len());
        self.changes.files[index].content = Some(content);
        held
    }

    fn hold(&mut self, bytes: usize) -> Result<(), Refusal> {
        let most = MOST_BYTES.max(2 * self.workspace.max_file_bytes);
        self.held_bytes = self.held_bytes.saturating_add(bytes);
        if self.held_bytes > most {
            Err(Refusal::TooMuch { what: "bytes of old and new content", most })
        } else {
            Ok(())
        }
    }
}
