//! `multi_edit`: edits, new files, moves and deletions in order, across files, all or none.

mod entry;
mod matched;

use std::collections::BTreeMap;

pub use entry::Entry;

use super::batch::Failures;
use super::edit::{self, Change, Edit};
use crate::refusal::{PathProblem, Refusal};
use crate::request::request;
use crate::text::matching::Replacement;
use crate::text::series::{Series, Stop};
use crate::workspace::{Document, Draft, Workspace, Written};
use entry::Step;
use matched::Matched;

/// From this many replacements in one file, it pays to find all their places in one pass.
const SERIES: usize = 16;

request! {
    pub struct MultiEdit {
        edits: Vec<Entry>,
    }
}

pub struct Changed {
    pub path: String,
    pub done: Done,
}

pub enum Done {
    Edited { replacements: u64, inserted: u64 },
    Written(Written),
    Moved { from: String },
    Deleted,
}

pub fn run(workspace: &mut Workspace, request: MultiEdit) -> Result<Vec<Changed>, Refusal> {
    let (mut failures, mut steps) = (Failures::new(request.edits.len())?, Vec::new());
    for (index, entry) in request.edits.into_iter().enumerate() {
        let step = entry.step().and_then(|step| {
            let matched = if let Step::EditAll(edit) = &step { Some(Matched::new(workspace, edit)?) } else { None };
            Ok((index, step, matched))
        });
        steps.extend(failures.note(index, step)?);
    }
    let by_glob: Vec<_> = steps.iter().flat_map(|(.., matched)| matched).flat_map(Matched::paths).collect();
    let paths = steps.iter().flat_map(|(_, step, _)| step.paths()).chain(by_glob.iter().map(String::as_str));
    let draft = Draft::begin(workspace, paths)?;

    let mut batch = Batch { draft, failures, changes: Vec::new(), edited: BTreeMap::new() };
    // Edits wait for the next step of another kind, so that those of one file can be made together.
    let mut waiting = Vec::new();
    for (index, step, matched) in steps {
        if let Step::Edit(edit) = step {
            waiting.push((index, edit));
            continue;
        }
        batch.edits(&std::mem::take(&mut waiting))?;
        let outcome = batch.step(step, matched);
        batch.failures.note(index, outcome)?;
    }
    batch.edits(&waiting)?;
    batch.failures.finish()?;
    batch.draft.commit()?;
    Ok(batch.changes)
}

struct Batch<'w> {
    draft: Draft<'w>,
    failures: Failures,
    changes: Vec<Changed>,
    /// Where in `changes` the edits of each of the draft's files are counted.
    edited: BTreeMap<usize, usize>,
}

impl Batch<'_> {
    fn step(&mut self, step: Step, matched: Option<Matched>) -> Result<(), Refusal> {
        let (path, done) = match step {
            Step::Write(write) => {
                let written = self.draft.write(&write.path, write.content, write.encoding.as_deref())?;
                (written.path.clone(), Done::Written(written))
            }
            Step::Move { path, to } => self.draft.rename(&path, &to).map(|(from, to)| (to, Done::Moved { from }))?,
            Step::Delete { path } => (self.draft.remove(&path)?, Done::Deleted),
            Step::Edit(edit) | Step::EditAll(edit) => {
                let paths = matched.map(|matched| matched.paths_in(&self.draft, &edit)).transpose()?;
                // Hard links are one file, which must be edited once.
                let mut files = BTreeMap::new();
                for path in paths.iter().flatten() {
                    files.entry(self.draft.open(path, edit.encoding.as_deref())?.index).or_insert(path);
                }
                return files.into_values().try_for_each(|path| self.edit(path, &edit));
            }
        };
        self.changes.push(Changed { path, done });
        Ok(())
    }

    fn edit(&mut self, path: &str, edit: &Edit) -> Result<(), Refusal> {
        let (change, document) = (edit.change()?, self.draft.open(path, edit.encoding.as_deref())?);
        let index = document.index;
        let edited = change.apply(&mut self.draft, document, self.failures.explains())?;
        self.count(index, &edited.path, edited.replacements, edited.inserted);
        Ok(())
    }

    /// Edits of different files do not affect each other, so each file's are taken in turn.
    fn edits(&mut self, edits: &[(usize, Edit)]) -> Result<(), Refusal> {
        let (mut known, mut by_file) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, edit) in edits {
            let key = (&edit.path, &edit.encoding);
            let open = || self.draft.open(&edit.path, edit.encoding.as_deref()).map(|document| document.index);
            let file = known.get(&key).copied().map_or_else(open, Ok);
            if let Some((change, file)) =
                self.failures.note(*index, edit.change().and_then(|change| Ok((change, file?))))?
            {
                known.insert(key, file);
                by_file.entry(file).or_default().push((*index, edit, change));
            }
        }
        let is_alike = |a: &(_, &Edit, Change), b: &(_, &Edit, Change)| {
            a.1.encoding == b.1.encoding && matches!((a.2, b.2), (Change::Replace(_), Change::Replace(_)))
        };
        for run in by_file.values().flat_map(|edits| edits.chunk_by(is_alike)) {
            if run.len() < SERIES {
                for (index, edit, _) in run {
                    let outcome = self.edit(&edit.path, edit);
                    self.failures.note(*index, outcome)?;
                }
                continue;
            }
            let replacements = run.iter().filter_map(|&(index, _, change)| match change {
                Change::Replace(request) => Some((index, request)),
                Change::Insert { .. } => None,
            });
            let (first, edit, _) = run[0];
            let document = self.draft.open(&edit.path, edit.encoding.as_deref());
            let outcome = document.and_then(|document| self.series(document, &replacements.collect::<Vec<_>>()));
            self.failures.note(first, outcome)?;
        }
        Ok(())
    }

    fn series(&mut self, document: Document, requests: &[(usize, Replacement)]) -> Result<(), Refusal> {
        let (path, cap) = (document.path.clone(), self.draft.max_file_bytes());
        let mut series = Series::new(self.draft.text(&document), requests.iter().map(|(_, request)| request.old), cap);
        for &(index, request) in requests {
            self.draft.keep_alive()?;
            let outcome = series.replace(request).map_err(|stop| match stop {
                Stop::TooLarge => Refusal::about(&path, PathProblem::ResultTooLarge { cap }),
                Stop::Mismatch => {
                    let explained =
                        self.failures.explains().then(|| edit::find(&series.text(), &path, request, true).err());
                    explained.flatten().unwrap_or(Refusal::Rule("<old_text> has no match, or more than one"))
                }
            });
            if let Some(replaced) = self.failures.note(index, outcome)? {
                self.draft.inside_words += replaced.inside_words;
                self.count(document.index, &path, replaced.count, 0);
            }
        }
        let content = self.draft.replaced(&document, series.text())?;
        self.draft.set(document, content)
    }

    fn count(&mut self, file: usize, path: &str, replaced: u64, lines: u64) {
        let at = *self.edited.entry(file).or_insert_with(|| {
            self.changes.push(Changed { path: path.to_owned(), done: Done::Edited { replacements: 0, inserted: 0 } });
            self.changes.len() - 1
        });
        if let Done::Edited { replacements, inserted } = &mut self.changes[at].done {
            (*replacements, *inserted) = (*replacements + replaced, *inserted + lines);
        }
    }
}
