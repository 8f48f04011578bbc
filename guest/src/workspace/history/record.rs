//! A change's file: one section, whose index is its [`Entry`].

use std::rc::Rc;

use xxhash_rust::xxh3::Xxh3Default;

use super::judge::is_weighty;
use super::section::{self, Writer};
use super::shelf::{self, Shelf};
use super::source::{self, Source};
use crate::change::{At, Cause, Ends, Entry, Flaw, Kept, Part, State, Step, Why};
use crate::text::{diff, lines};
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::Place;

/// An undo has files with [`Ends`] in memory, so a change gives ends to no more than this many bytes.
const MOST_TRIMMED_BYTES: u64 = 100_000_000;
/// New bytes serve only to show a diff, so only this many of a change's are kept.
const MOST_NEW_BYTES: u64 = 4_000_000;

pub struct Record {
    pub id: u32,
    pub entry: Entry,
    pub place: Place,
    pub size: u64,
    file: Rc<Descriptor>,
}

impl Record {
    /// Fills the file that was created for it, or removes that.
    pub fn write(
        shelf: &Shelf,
        id: u32,
        file: Descriptor,
        cause: Cause,
        repositories: Vec<String>,
        steps: Vec<Step<Source>>,
    ) -> Result<Record, ErrorCode> {
        let (file, place) = (Rc::new(file), shelf.change(id));
        let mut filler = Filler {
            writer: Writer::new(Rc::clone(&file), 0),
            place: &place,
            most_bytes: shelf.store.capacity / 2,
            trimmed_bytes: 0,
            new_bytes: 0,
            links: 0,
        };
        let entry = Entry { cause, repositories, steps: steps.into_iter().map(|step| filler.step(step)).collect() };
        let sealed = filler.writer.seal(&serde_json::to_vec(&entry).expect("plain data"));
        let record = Record { id, entry, place, size: sealed.unwrap_or(0), file };
        match sealed {
            Ok(_) => Ok(record),
            Err(error) => {
                record.discard();
                Err(error)
            }
        }
    }

    /// Absent if there is no such change.
    pub fn read(shelf: &Shelf, id: u32) -> Result<Option<Record>, Flaw> {
        let place = shelf.change(id);
        let file = match source::open(&place) {
            Err(ErrorCode::NoEntry) => return Ok(None),
            file => Rc::new(file.map_err(|_| Flaw::Damaged)?),
        };
        let (index, size) = section::read(&file, 0)?;
        let entry = serde_json::from_slice(&index).map_err(|_| Flaw::Damaged)?;
        Ok(Some(Record { id, entry, place, size, file }))
    }

    pub fn source(&self, part: Part) -> Source<'static> {
        Source::of(part, Some((&self.place, &self.file)))
    }

    pub fn discard(&self) {
        let links = self.entry.steps.iter().filter_map(|step| match step.before {
            State::File { bytes: Part { at: At::Link(number), .. }, .. } => Some(shelf::link(&self.place, number)),
            _ => None,
        });
        shelf::discard(&self.place, &links.collect::<Vec<_>>());
    }
}

impl Kept {
    /// The same with one more change.
    pub(super) fn with(mut self, written: &Result<Record, ErrorCode>) -> Kept {
        self.failure = written.as_ref().err().copied().or(self.failure);
        for step in written.iter().flat_map(|record| &record.entry.steps) {
            match (&step.before, &step.after) {
                (State::Absent | State::Folder { .. }, _) => {}
                (State::Unkept { why, .. }, _) => self.lost.extend(is_weighty(step).then(|| (step.path.clone(), *why))),
                (_, State::Absent) => self.removed += 1,
                _ => self.changed += 1,
            }
        }
        self
    }
}

/// Puts the steps' bytes in the file.
struct Filler<'a> {
    writer: Writer,
    place: &'a Place,
    most_bytes: u64,
    trimmed_bytes: u64,
    new_bytes: u64,
    links: u64,
}

impl Filler<'_> {
    fn step(&mut self, Step { path, before, after, .. }: Step<Source>) -> Step {
        if let (State::File { mode: old_mode, bytes: old }, State::File { mode, bytes: new }) = (&before, &after)
            && self.trimmed_bytes + old.size() + new.size() <= MOST_TRIMMED_BYTES
            && let (Ok(old), Ok(new)) = (old.load(), new.load())
        {
            self.trimmed_bytes += (old.len() + new.len()) as u64;
            let (head, tail) = diff::shared_ends(&old, &new);
            let file = |mode, bytes| State::File { mode, bytes };
            let (old_middle, new_middle) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
            return Step {
                path,
                before: file(*old_mode, old_middle).convert(|bytes| self.keep_old(&Source::Memory(bytes))),
                after: file(*mode, new_middle).convert(|bytes| self.keep_new(&Source::Memory(bytes))),
                ends: (head + tail > 0).then(|| Ends {
                    head: head as u64,
                    tail: tail as u64,
                    hash: hash_of_ends(&new, head, tail),
                    lines: lines::number_at(&new, head) as u64 - 1,
                }),
            };
        }
        Step::new(path, before.convert(|bytes| self.keep_old(&bytes)), after.convert(|bytes| self.keep_new(&bytes)))
    }

    fn keep_old(&mut self, source: &Source) -> Result<Part, Why> {
        if let Source::Fixed(file, _) = source
            && let Ok(part) = source.measure()
            && file.link(&shelf::link(self.place, self.links)).is_ok()
        {
            self.links += 1;
            return Ok(Part { at: At::Link(self.links - 1), ..part });
        }
        self.copy(source)
    }

    fn keep_new(&mut self, source: &Source) -> Result<Part, Why> {
        let size = source.size();
        if size > diff::MOST_BYTES as u64 || self.new_bytes + size > MOST_NEW_BYTES {
            return source.measure();
        }
        self.new_bytes += size;
        self.copy(source).or_else(|_| source.measure())
    }

    fn copy(&mut self, source: &Source) -> Result<Part, Why> {
        let at = self.writer.position();
        if at + source.size() > self.most_bytes {
            return Err(Why::NoRoom);
        }
        let part = source.pour(&mut |chunk| self.writer.add(chunk)).inspect_err(|_| self.writer.rewind(at))?;
        Ok(Part { at: At::Offset(at), ..part })
    }
}

pub fn hash_of_ends(bytes: &[u8], head: usize, tail: usize) -> u64 {
    let mut hasher = Xxh3Default::new();
    hasher.update(&bytes[..head]);
    hasher.update(&bytes[bytes.len() - tail..]);
    hasher.digest()
}
