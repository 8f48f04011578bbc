//! Creating, replacing, moving and removing a draft's files.

use std::ops::Bound;

use super::Draft;
use super::files::FileChange;
use crate::refusal::{PathProblem, Refusal};
use crate::workspace::commit::Original;
use crate::workspace::fs::is_temporary;
use crate::workspace::open::overwrite::{Old, Written, overwrite};
use crate::workspace::open::stamps::Knowledge;
use crate::workspace::paths::Resolved;
use crate::workspace::{Kind, Reader};

impl Draft<'_> {
    /// Creates or overwrites a file.
    pub fn write(&mut self, path: &str, content: String, encoding: Option<&str>) -> Result<Written, Refusal> {
        let (decoding, found) = (self.workspace.decoding(encoding)?, self.resolve(path, true)?);
        let existing = self.replaceable(&found)?;
        let old = existing.map(|index| old(&self.changes.files[index])).transpose()?;
        let decoding = decoding.of(&[path, found.place.name()]);
        let (bytes, written, notes) =
            overwrite(found.place.shown(), old, content, decoding).map_err(|problem| found.refuse(problem))?;
        let index = existing.unwrap_or_else(|| self.add(None, Knowledge::Current));
        self.store(index, &written.path, bytes)?;
        self.name(&found.place, Some(index));
        self.states[index].is_utf8 = false;
        self.notes.extend(notes);
        Ok(written)
    }

    /// Removes a file, or a link itself. Gives its path.
    pub fn remove(&mut self, path: &str) -> Result<String, Refusal> {
        let found = self.resolve(path, false)?;
        if found.status.is_some_and(|status| status.kind == Kind::Link) {
            self.changes.olds.extend(Original::glance(&found.place)?.map(|link| (link.place.absolute(), link.into())));
        } else {
            self.existing(&found)?;
        }
        self.name(&found.place, None);
        Ok(found.place.shown())
    }

    /// Moves a file, replacing any at `to` as a write would. Gives both paths.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<(String, String), Refusal> {
        let from = self.resolve(from, false)?;
        if from.status.is_some_and(|status| status.kind == Kind::Link) {
            return Err(from.refuse(PathProblem::MovedLink));
        }
        let (index, given) = (self.existing(&from)?, to);
        let mut to = self.resolve(given, true)?;
        let replaced = if from.place == to.place {
            // Where case is ignored, only the spelling changes.
            let spelt = self.workspace.resolve(given).map(|found| found.place);
            to.place = spelt
                .ok()
                .filter(|spelt| self.spellings.all(spelt).any(|known| *known == from.place))
                .unwrap_or(to.place);
            None
        } else {
            self.replaceable(&to)?
        };
        let decoding = self.workspace.decoding(None)?;
        let hides = |name: &Resolved, file: usize| {
            decoding.of(&[name.place.name()]).finds_secrets(self.changes.files[file].bytes())
        };
        if hides(&from, index) && !hides(&to, index) {
            return Err(from.refuse(PathProblem::Secrets));
        } else if replaced.is_some_and(|replaced| replaced != index && hides(&to, replaced)) {
            return Err(to.refuse(PathProblem::Secrets));
        }
        self.name(&from.place, None);
        self.name(&to.place, Some(index));
        Ok((from.place.shown(), to.place.shown()))
    }

    /// The file at a path that is to get another, if there is one and the model may replace it.
    fn replaceable(&mut self, found: &Resolved) -> Result<Option<usize>, Refusal> {
        if found.ends_in_slash && found.status.is_none() {
            return Err(found.refuse(PathProblem::EndsInSlash));
        }
        if is_temporary(found.place.name()) {
            return Err(found.refuse(PathProblem::Reserved));
        }
        let Some(index) = self.load(found)? else { return self.check_room(found).map(|()| None) };
        let file = &self.changes.files[index];
        let is_changed_or_empty = file.content.is_some() || (file.is_whole() && file.bytes().is_empty());
        match self.states[index].knowledge {
            Knowledge::Unread if self.workspace.in_conversation && !is_changed_or_empty => {
                Err(found.refuse(PathProblem::Unread))
            }
            Knowledge::Outdated => Err(found.refuse(PathProblem::ChangedSinceRead)),
            _ => Ok(Some(index)),
        }
    }

    /// A new file cannot lie above or below another that the draft holds.
    fn check_room(&self, found: &Resolved) -> Result<(), Refusal> {
        let (names, path) = (&self.changes.names, found.place.absolute());
        if let Some((above, _)) =
            path.match_indices('/').filter_map(|(slash, _)| names.get(&path[..slash])).find(|name| name.1.is_some())
        {
            return Err(above.refuse(PathProblem::NotFolder));
        }
        let folder = path + "/";
        let mut below = names
            .range::<str, _>((Bound::Included(&*folder), Bound::Unbounded))
            .take_while(|(path, _)| path.starts_with(&folder));
        if below.any(|(_, name)| name.1.is_some()) { Err(found.refuse(PathProblem::IsFolder)) } else { Ok(()) }
    }
}

fn old(file: &FileChange) -> Result<Old<'_>, Refusal> {
    let is_utf8 = match file.original.as_deref() {
        Some(Original { place, .. }) if !file.is_whole() => Reader::open(place)
            .map_err(|error| place.failed(error))?
            .is_utf8()
            .map_err(|error| place.unreadable(error))?,
        _ => simdutf8::basic::from_utf8(file.bytes()).is_ok(),
    };
    Ok(Old { bytes: file.bytes(), is_whole: file.is_whole(), is_utf8 })
}
