//! Brings the mirror up to date with the paths that may have changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::inspector::Inspector;
use super::mirror::{Item, Mirror, under};
use super::reach::Reach;
use super::section::{Writer, read_range};
use super::shelf::{self, now};
use super::source::digest;
use super::survey::{Sights, UNNAMED};
use crate::change::{At, Part, State, Why};
use crate::imports::{Facts, Store};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::Place;

/// Git's objects never change, so a link keeps them. Below this size a copy is quicker, and takes no inode.
const LINKED_BYTES: u64 = 256 << 10;

/// Each path's item before and after.
pub type Differences = BTreeMap<String, (Item, Item)>;

pub struct Capture<'a> {
    pub store: Store,
    pub reach: &'a Reach,
    pub mirror: &'a mut Mirror,
    pub writer: Option<&'a mut Writer>,
    pub max_file_bytes: u64,
}

/// A file whose bytes are still to be kept.
struct Wanted {
    key: String,
    place: Place,
    facts: Facts,
    is_git: bool,
}

impl Capture<'_> {
    pub fn run(mut self, sights: Sights) -> Differences {
        let (mut inspector, began) = (Inspector::new(self.store), now());
        let (mut differences, mut files, mut newly_ignored) = (Differences::new(), Vec::new(), Vec::new());
        let mut unlisted = Vec::new();
        for (key, stamp) in sights.unnamed {
            let item = Item { state: State::Unkept { why: Why::Unnamed, stamp }, stamp, changed: 0 };
            self.set(key, if stamp > 0 { item } else { Item::default() }, &mut differences);
        }
        for (key, sight) in sights.paths.into_iter().filter(|(key, _)| !key.ends_with(UNNAMED)) {
            // What cannot be looked at is taken to be as it was.
            let Some(place) = self.reach.place(&key) else { continue };
            let Ok(facts) = inspector.facts(&place) else { continue };
            let Some(facts) = facts else {
                self.set(key, Item::default(), &mut differences);
                continue;
            };
            let old = self.mirror.items.get(&key);
            let was_ignored = old.map(|old| old.state.unkept() == Some(Why::Ignored));
            let Some(is_ignored) = sight.or(was_ignored) else { continue };
            unlisted.extend(sight.is_none().then(|| (key.clone(), facts.stamp())));
            // The command that has a path ignored may have changed it too.
            if is_ignored && was_ignored == Some(false) {
                newly_ignored.push((key.clone(), item(&facts, facts.unkept(Why::Ignored), began)));
            }
            let is_ignored = is_ignored && was_ignored != Some(false);
            let is_same = |old: &Item| (old.stamp, old.changed) == (facts.stamp(), facts.changed) && old.changed != 0;
            let is_git = self.reach.git_folder(&key).is_some();
            let state = match facts.state() {
                _ if old.is_some_and(is_same) && was_ignored == Some(is_ignored) => continue,
                _ if is_ignored => facts.unkept(Why::Ignored),
                State::File { bytes, .. } if bytes > self.max_file_bytes && !is_git => facts.unkept(Why::TooLarge),
                State::File { .. } => {
                    files.push(Wanted { key, place, facts, is_git });
                    continue;
                }
                state => state.convert(|_| Err(Why::Lost)),
            };
            self.set(key, item(&facts, state, began), &mut differences);
        }

        let most_bytes = self.mirror.most_bytes(self.store.capacity);
        if self.mirror.end + files.iter().map(|file| file.facts.size).sum::<u64>() > most_bytes {
            // What was saved last is the least likely to be committed or pushed.
            files.sort_by_key(|file| (file.is_git, Reverse(file.facts.modified)));
        }
        for file in files {
            let state = match file.facts.state().convert(|_| self.keep(&file, &mut inspector, most_bytes)) {
                State::Unkept { why, .. } => file.facts.unkept(why),
                state => state,
            };
            self.set(file.key, item(&file.facts, state, began), &mut differences);
        }
        // Where case is ignored, the old spelling of what was renamed still leads to it.
        let made = differences.values().filter(|(old, _)| old.state.is_absent() && !unlisted.is_empty());
        let made: BTreeSet<u64> = made.map(|(_, new)| new.stamp).collect();
        for (key, _) in unlisted.into_iter().filter(|(_, stamp)| made.contains(stamp)) {
            self.set(key, Item::default(), &mut differences);
        }
        for (key, marker) in newly_ignored {
            let inside: Vec<String> = under(&self.mirror.items, &key).map(|(key, _)| key.clone()).collect();
            inside.iter().for_each(|key| drop(self.mirror.set(key, Item::default())));
            self.mirror.set(&key, marker);
        }
        differences
    }

    fn set(&mut self, key: String, new: Item, differences: &mut Differences) {
        let old = self.mirror.set(&key, new.clone());
        if old.state != new.state || (new.state.is_folder() && old.stamp != new.stamp) {
            differences.entry(key).or_insert((old, Item::default())).1 = new;
        }
    }

    fn keep(&mut self, file: &Wanted, inspector: &mut Inspector, most_bytes: u64) -> Result<Part, Why> {
        if let Some(linked) = self.link(file) {
            return Ok(linked);
        }
        let (size, old) = (file.facts.size, self.mirror.items.get(&file.key));
        let at = self.writer.as_ref().map_or(0, |writer| writer.position());
        let same_stamp = old.filter(|old| old.stamp == file.facts.stamp()).and_then(Item::part);
        if at + size > most_bytes && same_stamp.is_none() {
            return Err(Why::NoRoom);
        }
        let take = &mut |chunk: &[u8]| self.writer.iter_mut().for_each(|writer| writer.add(chunk));
        let found = digest(take, |take| read_range(&inspector.open(&file.place)?, 0, size, take));
        let known = old.and_then(Item::part).filter(|old| found == Ok(*old));
        match (found, known, &mut self.writer) {
            (Ok(part), None, Some(_)) => Ok(Part { at: At::Offset(at), ..part }),
            (found, known, writer) => {
                writer.iter_mut().for_each(|writer| writer.rewind(at));
                known.map_or(found, Ok)
            }
        }
    }

    /// Its bytes are not read until a change needs them, so the link's number stands in for their hash.
    fn link(&self, Wanted { key, place, facts, is_git }: &Wanted) -> Option<Part> {
        let mirror =
            self.mirror.place().filter(|_| *is_git && facts.size >= LINKED_BYTES && key.contains("/objects/"))?;
        let number = xxh3_64_with_seed(key.as_bytes(), facts.identity);
        let is_linked = matches!(place.link(&shelf::link(mirror, number)), Ok(()) | Err(ErrorCode::Exist));
        is_linked.then_some(Part { size: facts.size, hash: number, at: At::Link(number) })
    }
}

/// `began` is before the facts were taken, in milliseconds.
fn item(facts: &Facts, state: State, began: u64) -> Item {
    // Some filesystems keep only every other second, and the rest a tick of the kernel's clock.
    let tick_ms = if facts.changed.is_multiple_of(1_000_000_000) { 2000 } else { 20 };
    let is_settled = facts.changed / 1_000_000 + tick_ms < began;
    Item { state, stamp: facts.stamp(), changed: if is_settled { facts.changed } else { 0 } }
}
