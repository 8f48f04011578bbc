//! The change of a file call. It is written before it lands, so that no kill comes between the two.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::History;
use super::inspector::Inspector;
use super::record::Record;
use super::shelf::now;
use super::source::{Source, digest};
use crate::change::{Cause, Kept, State, Step, Why};
use crate::note::Note;
use crate::refusal::Refusal;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::commit::{Change, Content, New, Original};
use crate::workspace::{Place, Workspace};

/// A change that is about to land.
pub struct Pending {
    written: Result<Record, ErrorCode>,
    keys: BTreeSet<String>,
}

impl Workspace {
    /// `folders` are those that the changes make on their way.
    pub(in crate::workspace) fn keep<'a>(
        &mut self,
        changes: &[Change],
        folders: impl Iterator<Item = &'a Place>,
    ) -> Option<Pending> {
        self.with_history(|History { log, commands, cause, .. }, workspace| {
            let mut inspector = Inspector::new(log.store);
            let made =
                folders.map(|folder| Step::new(log.reach.key(folder), State::Absent, State::Folder { mode: None }));
            let steps = changes.iter().map(|change| step(log.reach.key(&change.place), change, &mut inspector));
            let mut steps: Vec<_> = steps.chain(made).collect();
            steps.sort_by(|a, b| a.path.cmp(&b.path));
            steps.dedup_by(|later, earlier| later.path == earlier.path);
            let keys: BTreeSet<_> = steps.iter().map(|step| step.path.clone()).collect();
            commands.write_early(workspace, log, |command| command.has_changed(keys.iter()));
            Pending { written: log.write(Cause { time: now(), ..cause.clone() }, steps), keys }
        })
    }

    pub(in crate::workspace) fn settle<T>(&mut self, pending: Option<Pending>, landed: &Result<T, Refusal>) {
        let Some(Pending { written, keys }) = pending else { return };
        self.with_history(|History { log, commands, cause, .. }, workspace| {
            // An undo can finish what the commit could not take back.
            if let Ok(_) | Err(Refusal::NotUndone { .. }) = landed {
                log.claim(&written, cause.undoes);
                let kept = Kept { changed: 0, removed: 0, ..Kept::default().with(&written) };
                if kept.failure.is_some() || !kept.lost.is_empty() {
                    workspace.note(Note::Kept(kept));
                }
            } else {
                written.iter().for_each(Record::discard);
            }
            commands.pass_over(workspace, log, &keys);
        });
    }
}

fn step<'a>(key: String, Change { place, old, new }: &'a Change, inspector: &mut Inspector) -> Step<Source<'a>> {
    let mut look = |place| match inspector.facts(place) {
        Ok(Some(facts)) => facts.state(),
        _ => State::Unkept { why: Why::Unreadable, stamp: 0 },
    };
    let is_rewrite =
        matches!((old, new), (Some(old), New::File { mode: None, like: Some(like), .. }) if Rc::ptr_eq(old, like));
    let before = match old {
        None => State::Absent,
        // The mode stays, so it need not be known.
        Some(old) if is_rewrite => State::File { mode: None, bytes: bytes_of(old) },
        Some(old) => look(place).convert(|_| Ok(bytes_of(old))),
    };
    let after = match new {
        New::Nothing => State::Absent,
        New::Folder { mode } => State::Folder { mode: *mode },
        New::Link(target) => State::Link { target: target.clone() },
        New::Moved(file) => look(&file.place).convert(|_| Ok(bytes_of(file))),
        New::File { content, mode, like } => {
            let mode = mode.or_else(|| look(&like.as_ref().filter(|_| !is_rewrite)?.place).mode());
            State::File { mode, bytes: content }.convert(|content| match content {
                Content::Bytes(bytes) => Ok(Source::Memory(bytes)),
                chunks => {
                    let each = |take: &mut dyn FnMut(&[u8])| {
                        chunks.each(|chunk, _| {
                            take(chunk);
                            Ok(())
                        })
                    };
                    digest(&mut |_| (), |take| each(take).map_err(|_| ErrorCode::Io)).map(Source::Known)
                }
            })
        }
    };
    Step::new(key, before, after)
}

fn bytes_of(file: &Original) -> Source<'_> {
    if file.is_whole() { Source::Memory(&file.bytes) } else { Source::File(file.place.clone(), file.status.size) }
}
