//! A change to one or more files, worked out in memory. Nothing happens on disk until it is saved.

use std::collections::BTreeMap;

use memchr::memchr_iter;

use super::commit::{ChangeSet, FileChange, Leases, Move, Original};
use super::fs::is_temporary;
use super::open::stamps::Knowledge;
use super::paths::Resolved;
use super::{Kind, Place, Reader, Stamp, Workspace};
use crate::refusal::{PathProblem, Refusal};
use crate::text::matching::hidden_crs;
use crate::text::splice::{self, Splice};
use crate::text::{self, Encoding};

/// The most that one draft holds, unless the edit cap is set higher.
const MOST_BYTES: usize = 200_000_000;

pub struct Draft<'w> {
    workspace: &'w mut Workspace,
    changes: ChangeSet,
    /// One for each of the change set's files.
    states: Vec<(Knowledge, bool)>,
    by_identity: BTreeMap<u128, usize>,
    held_bytes: usize,
}

/// A file of the draft that is fit to edit.
#[derive(Clone, PartialEq, Eq)]
pub struct Document {
    pub index: usize,
    pub path: String,
}

/// What a write replaced.
pub struct Overwritten {
    pub path: String,
    pub existed: bool,
    pub lost_crlf: bool,
    pub lost_bom: bool,
    pub was_utf16: bool,
}

impl<'w> Draft<'w> {
    /// Locks the files that the draft will change.
    pub fn begin<'a>(
        workspace: &'w mut Workspace,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Result<Draft<'w>, Refusal> {
        if workspace.read_only {
            return Err(Refusal::ReadOnly);
        }
        let changes = ChangeSet::new(Leases::new(workspace.imports.staging));
        let mut draft = Draft { workspace, changes, states: Vec::new(), by_identity: BTreeMap::new(), held_bytes: 0 };
        let files = paths.into_iter().filter_map(|path| {
            let found = draft.resolve(path, true).ok()?;
            Some((found.place, found.status.filter(|status| status.kind == Kind::File)?.links))
        });
        let files: Vec<_> = files.collect();
        draft.changes.leases.take_in_order(files.into_iter())?;
        Ok(draft)
    }

    /// Opens an existing text file, as the draft has it so far.
    pub fn edit(&mut self, path: &str) -> Result<Document, Refusal> {
        let found = self.resolve(path, true)?;
        let index = self.open(&found)?.ok_or_else(|| found.missing())?;
        let (file, cap) = (&mut self.changes.files[index], self.workspace.max_file_bytes);
        if !file.is_whole() {
            return Err(found.refuse(PathProblem::TooLarge { cap }));
        }
        if !self.states[index].1 {
            text::check_editable(file.bytes()).map_err(|unfit| found.refuse(PathProblem::Unfit(unfit)))?;
            self.states[index].1 = true;
        }
        Ok(Document { index, path: found.place.shown() })
    }

    pub fn bytes(&self, document: &Document) -> &[u8] {
        self.changes.files[document.index].bytes()
    }

    /// The document's bytes after splices, for [`Draft::set`].
    pub fn spliced<'a>(
        &self,
        document: &Document,
        splices: impl IntoIterator<Item = Splice<'a>>,
    ) -> Result<Vec<u8>, Refusal> {
        let cap = self.workspace.max_file_bytes;
        let result = splice::apply(self.bytes(document), splices, cap);
        result
            .ok_or_else(|| Refusal::Path { path: document.path.clone(), problem: PathProblem::ResultTooLarge { cap } })
    }

    pub fn set(&mut self, document: &Document, content: Vec<u8>) -> Result<(), Refusal> {
        self.held_bytes -= self.changes.files[document.index].content.as_ref().map_or(0, Vec::len);
        let held = self.hold(content.len());
        self.changes.files[document.index].content = Some(content);
        held
    }

    /// Creates or overwrites a file.
    pub fn write(&mut self, path: &str, content: &str) -> Result<Overwritten, Refusal> {
        let found = self.resolve(path, true)?;
        if content.len() > self.workspace.max_file_bytes {
            return Err(found.refuse(PathProblem::ResultTooLarge { cap: self.workspace.max_file_bytes }));
        }
        let existing = self.overwritable(&found, content.as_bytes())?;
        let index = existing.unwrap_or_else(|| {
            self.changes.files.push(FileChange { original: None, content: None });
            self.states.push((Knowledge::Enough, false));
            self.changes.files.len() - 1
        });
        self.name(&found.place, Some(index));
        let (old, new) = (self.changes.files[index].bytes(), content.as_bytes());
        let has_crlf = |bytes| hidden_crs(bytes).next().is_some();
        let overwritten = Overwritten {
            path: found.place.shown(),
            existed: existing.is_some(),
            lost_crlf: has_crlf(old) && !has_crlf(new),
            lost_bom: old.starts_with(text::BOM) && !new.starts_with(text::BOM),
            was_utf16: text::encoding(old) == Encoding::Utf16,
        };
        self.states[index].1 = false;
        self.set(&Document { index, path: String::new() }, new.to_vec())?;
        Ok(overwritten)
    }

    /// Removes a file, or a link itself. Gives its path.
    pub fn remove(&mut self, path: &str) -> Result<String, Refusal> {
        let found = self.resolve(path, false)?;
        let is_on_disk = found.status.is_some_and(|status| status.kind == Kind::Link) || {
            let index = self.open(&found)?.ok_or_else(|| found.missing())?;
            self.changes.files[index].original.is_some()
        };
        self.changes.moves.extend(is_on_disk.then(|| Move::Remove(found.place.clone())));
        self.name(&found.place, None);
        Ok(found.place.shown())
    }

    /// Moves a file, replacing any at `to` as a write would. Gives its new path.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<String, Refusal> {
        let (from, to) = (self.resolve(from, false)?, self.resolve(to, true)?);
        if from.status.is_some_and(|status| status.kind == Kind::Link) {
            return Err(from.refuse(PathProblem::MovedLink));
        }
        let index = self.open(&from)?.ok_or_else(|| from.missing())?;
        if from.place.absolute() == to.place.absolute() {
            return Ok(to.place.shown());
        }
        let replaced = self.overwritable(&to, b"")?;
        let over =
            replaced.is_some_and(|replaced| replaced != index && self.changes.files[replaced].original.is_some());
        match &self.changes.files[index].original {
            // A new file is simply created under its last name.
            None => self.changes.moves.extend(over.then(|| Move::Remove(to.place.clone()))),
            // Renaming one hard link over another would do nothing.
            Some(original) if replaced == Some(index) && original.status.links > 1 => {
                self.changes.moves.push(Move::Remove(from.place.clone()))
            }
            Some(_) => self.changes.moves.push(Move::Rename { from: from.place.clone(), to: to.place.clone(), over }),
        }
        self.name(&from.place, None);
        self.name(&to.place, Some(index));
        Ok(to.place.shown())
    }

    pub fn commit(self) -> Result<(), Refusal> {
        let stamp = |index: usize| match self.states[index].0 {
            Knowledge::Enough => Some(Stamp::of(self.changes.files[index].bytes())),
            Knowledge::Outdated => Some(Stamp::Outdated),
            Knowledge::Unread => None,
        };
        let stamps: Vec<_> =
            self.changes.names.values().map(|(place, file)| (place.clone(), file.and_then(stamp))).collect();
        self.workspace.commit(self.changes)?;
        for (place, stamp) in stamps {
            match stamp {
                Some(stamp) => self.workspace.stamps.note(&place, stamp),
                None => self.workspace.stamps.forget(&place),
            }
        }
        Ok(())
    }

    /// The file that `content` would replace, if there is one and the model may replace it.
    fn overwritable(&mut self, found: &Resolved, content: &[u8]) -> Result<Option<usize>, Refusal> {
        if found.ends_in_slash && found.status.is_none() {
            return Err(found.refuse(PathProblem::EndsInSlash));
        }
        if is_temporary(found.place.name()) {
            return Err(found.refuse(PathProblem::Reserved));
        }
        let Some(index) = self.open(found)? else { return Ok(None) };
        let file = &self.changes.files[index];
        let has_replacement_character =
            || memchr_iter(0xEF, content).any(|at| content[at..].starts_with("\u{FFFD}".as_bytes()));
        match self.states[index].0 {
            Knowledge::Unread => Err(found.refuse(PathProblem::Unread)),
            Knowledge::Outdated => Err(found.refuse(PathProblem::ChangedSinceRead)),
            // The model is writing back what `read` showed for bytes that it could not decode.
            _ if has_replacement_character() && !self.is_utf8(file)? => Err(found.refuse(PathProblem::Lossy)),
            Knowledge::Enough => Ok(Some(index)),
        }
    }

    fn is_utf8(&self, file: &FileChange) -> Result<bool, Refusal> {
        match &file.original {
            Some(Original { place, .. }) if !file.is_whole() => Reader::open(place)
                .map_err(|error| place.failed(error))?
                .is_utf8()
                .map_err(|error| place.unreadable(error)),
            _ => Ok(simdutf8::basic::from_utf8(file.bytes()).is_ok()),
        }
    }

    fn resolve(&self, path: &str, follow_last: bool) -> Result<Resolved, Refusal> {
        let found = self.workspace.resolve_with(path, follow_last, &|path| self.changes.names.contains_key(path))?;
        if found.in_git { Err(found.refuse(PathProblem::InGit)) } else { Ok(found) }
    }

    /// The draft's file of that name, loaded under its lock if it is new to the draft.
    fn open(&mut self, found: &Resolved) -> Result<Option<usize>, Refusal> {
        let place = &found.place;
        self.changes.leases.keep_alive();
        if let Some(&(_, index)) = self.changes.names.get(&place.absolute()) {
            return Ok(index);
        }
        if found.status.is_none() {
            return Ok(None);
        }
        found.file()?;
        let failed = |error| place.failed(error);
        self.changes.leases.take(place).map_err(failed)?;
        let identity = place.identity().map_err(failed)?;
        if let Some(&index) = self.by_identity.get(&identity) {
            // Each name of a file has a stamp of its own, and the save would renew them all.
            if let (Some(original), knowledge @ Knowledge::Enough) =
                (&self.changes.files[index].original, &mut self.states[index].0)
            {
                *knowledge = self.workspace.stamps.knowledge(place, || original.stamp());
            }
            self.name(place, Some(index));
            return Ok(Some(index));
        }

        let original = Original::load(place, identity, self.workspace.max_file_bytes, &mut self.changes.leases)?;
        self.hold(original.bytes.len())?;
        let knowledge = self.workspace.stamps.knowledge(place, || original.stamp());
        self.changes.files.push(FileChange { original: Some(original), content: None });
        self.states.push((knowledge, false));
        self.by_identity.insert(identity, self.changes.files.len() - 1);
        self.name(place, Some(self.changes.files.len() - 1));
        Ok(Some(self.changes.files.len() - 1))
    }

    fn name(&mut self, place: &Place, file: Option<usize>) {
        self.changes.names.insert(place.absolute(), (place.clone(), file));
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
