//! One step of a change, checked against what is there now and turned round.

use std::collections::BTreeSet;
use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64;

use super::inspector::Inspector;
use super::record::{Record, hash_of_ends};
use super::source::Source;
use crate::change::{Ends, Flaw, NoUndo, Part, State, Step, Why};
use crate::imports::{Facts, Store};
use crate::refusal::Refusal;
use crate::text::diff;
use crate::workspace::Place;
use crate::workspace::commit::{Change, Content, New, Original};

/// Files past this total are restored piece by piece.
const MOST_HELD_BYTES: u64 = 100_000_000;

pub enum Verdict {
    Reverse(Change),
    /// Somebody has put it back already, or the change never landed.
    AsBefore,
    ChangedSince,
}

pub struct Reverser<'a> {
    record: &'a Record,
    inspector: Inspector,
    held_bytes: u64,
    /// The identities of what is at the paths that the change made.
    made: BTreeSet<u64>,
}

impl<'a> Reverser<'a> {
    pub fn new(store: Store, record: &'a Record, steps: &[(&Step, Place)]) -> Reverser<'a> {
        let mut inspector = Inspector::new(store);
        let made = steps.iter().filter(|(step, _)| step.before.is_absent());
        let made = made.filter_map(|(_, place)| Some(inspector.facts(place).ok()??.identity)).collect();
        Reverser { record, inspector, held_bytes: 0, made }
    }

    pub fn step(&mut self, step: &Step, place: Place) -> Result<Verdict, Refusal> {
        let facts = self.inspector.facts(&place).map_err(|error| place.failed(error))?;
        // Where case is ignored, the old spelling of what was renamed still leads to it.
        let facts = facts.filter(|facts| !(step.after.is_absent() && self.made.contains(&facts.identity)));
        // The commit checks that this still holds, so it is taken before the bytes are compared.
        let old = match (facts.as_ref().map(Facts::state), &step.after) {
            (None, _) => None,
            (Some(State::File { bytes: size, .. }), _) if self.holds(size, step) => {
                Some(Original::load(&place, size as usize)?)
            }
            _ => Original::glance(&place)?,
        };
        let old = old.map(Rc::new);
        let changes_mode = match (&step.before, &step.after) {
            (State::File { mode: old, .. }, State::File { mode, .. })
            | (State::Folder { mode: old }, State::Folder { mode }) => mode.is_some() && mode != old,
            _ => false,
        };
        let is = |state: &State| {
            let has_mode = |facts: &Facts| !changes_mode || facts.state().mode() == state.mode();
            facts
                .as_ref()
                .zip(old.as_ref())
                .map_or(state.is_absent(), |(facts, old)| has_mode(facts) && is(state, step.ends, facts, old))
        };
        if !is(&step.after) {
            return Ok(if is(&step.before) { Verdict::AsBefore } else { Verdict::ChangedSince });
        }
        // A mode that somebody has set since stays.
        let is_same_kind = std::mem::discriminant(&step.before) == std::mem::discriminant(&step.after);
        let mode = step.before.mode().filter(|_| changes_mode || !is_same_kind);
        let new = match &step.before {
            State::Absent | State::Unkept { .. } => New::Nothing,
            State::Folder { .. } => New::Folder { mode },
            State::Link { target } => New::Link(target.clone()),
            State::File { bytes, mode: own_mode } => {
                let content = self.content(*bytes, step.ends.zip(old.as_deref()), &place);
                let content = content.map_err(|_| NoUndo::Flawed { id: self.record.id, flaw: Flaw::Damaged })?;
                // Only a rewrite, which has no mode, is known to have gone to all the names that the file has.
                let like = old.clone().filter(|old| old.is_file() && (old.status.links <= 1 || own_mode.is_none()));
                New::File { content, mode: if like.is_some() { mode } else { *own_mode }, like }
            }
        };
        Ok(Verdict::Reverse(Change { place, old, new }))
    }

    /// Whether to have a file of this size in memory.
    fn holds(&mut self, size: u64, step: &Step) -> bool {
        let has_size =
            |state: &State| matches!(state, State::File { bytes, .. } if whole_size(bytes, step.ends) == size);
        (has_size(&step.after) || has_size(&step.before)) && (step.ends.is_some() || self.has_room(size))
    }

    fn has_room(&mut self, size: u64) -> bool {
        let has_room = size <= diff::MOST_BYTES as u64 && self.held_bytes + size <= MOST_HELD_BYTES;
        self.held_bytes += if has_room { size } else { 0 };
        has_room
    }

    /// The old bytes, once they have been checked against their hash.
    fn content(&mut self, part: Part, ends: Option<(Ends, &Original)>, place: &Place) -> Result<Content, Why> {
        let source = self.record.source(part);
        if ends.is_none() && !self.has_room(part.size) {
            source.pour(&mut |_| ()).ok().filter(|found| *found == part).ok_or(Why::Lost)?;
            let place = place.clone();
            return Ok(Content::Chunks(Box::new(move |offset| {
                source.chunk(offset).map_err(|error| place.failed(error))
            })));
        }
        let middle = source.load().ok().filter(|bytes| xxh3_64(bytes) == part.hash).ok_or(Why::Lost)?;
        Ok(Content::Bytes(match ends {
            Some((ends, Original { bytes, .. })) => {
                [&bytes[..ends.head as usize], &middle, &bytes[bytes.len() - ends.tail as usize..]].concat()
            }
            None => middle.into_owned(),
        }))
    }
}

/// Whether what is there is in that state, whatever its mode.
fn is(state: &State, ends: Option<Ends>, facts: &Facts, there: &Original) -> bool {
    match (state, facts.state()) {
        (State::Unkept { stamp, .. }, _) => *stamp == facts.stamp(),
        (State::Folder { .. }, State::Folder { .. }) => true,
        (State::Link { target }, State::Link { target: now }) => *target == now,
        (State::File { bytes: part, .. }, State::File { .. }) if whole_size(part, ends) == there.status.size => {
            match ends {
                _ if !there.is_whole() => {
                    ends.is_none() && Source::File(there.place.clone(), part.size).measure() == Ok(*part)
                }
                Some(Ends { head, tail, hash, .. }) => {
                    let (bytes, head, tail) = (&there.bytes, head as usize, tail as usize);
                    hash_of_ends(bytes, head, tail) == hash && xxh3_64(&bytes[head..bytes.len() - tail]) == part.hash
                }
                None => xxh3_64(&there.bytes) == part.hash,
            }
        }
        _ => false,
    }
}

fn whole_size(part: &Part, ends: Option<Ends>) -> u64 {
    part.size + ends.map_or(0, |ends| ends.head + ends.tail)
}
