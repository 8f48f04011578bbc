//! A copy of everything that a command could destroy. It outlives the process, so a tree is copied only once.
//!
//! Its file is a run of sections, each with the paths that changed. A process holds it while commands run, by
//! renaming it after itself, and one that finds every mirror held makes another. It is only a cache: a mirror that is
//! missing, damaged or full of old copies is made again from the tree.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::section::{self, Writer};
use super::shelf::{self, Kind, Shelf, now};
use super::source::Source;
use crate::change::{At, Cause, Part, State};
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::Place;

/// How long to do without a file after one could not be written.
const RETRY_MS: u64 = 60_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub state: State,
    pub stamp: u64,
    /// When it last changed; zero if that was so lately that a further change might not show.
    pub changed: u64,
}

#[derive(Default)]
pub struct Mirror {
    pub items: BTreeMap<String, Item>,
    /// Paths whose items were read from the file, and have not been compared with the tree.
    pub unchecked: Vec<String>,
    /// The command that ran when the last section was written.
    pub running: Option<Cause>,
    /// Under its name while it is held. Without one, changes are still noticed, but old bytes are lost.
    file: Option<(Place, Rc<Descriptor>)>,
    /// The same name while it is not. It is closed then, since a JavaScript host never says that it has finished.
    released: Option<Place>,
    pub end: u64,
    /// Where the first section ends, which is the first copy of the tree.
    first_end: u64,
    unwritten: Vec<(String, Item)>,
    /// Links that an item has given up, which a running command's change may still need.
    unlinked: Vec<(String, u64)>,
    /// When the file was given up.
    failed: u64,
}

impl Mirror {
    /// Takes hold of the file again, and reads what others have added. False if another must be found.
    pub fn resume(&mut self) -> bool {
        match self.released.clone() {
            Some(held) => self.take(&shelf::sibling(&held, "mirror"), held).is_ok(),
            None => true,
        }
    }

    /// Takes hold of a mirror that nobody holds; first of all, of one whose holder has died.
    pub fn claim(shelf: &Shelf) -> Option<Mirror> {
        let mut files = shelf.files();
        files.sort_by_key(|(_, kind)| *kind);
        files.iter().take_while(|(_, kind)| *kind <= Kind::Free).find_map(|(file, _)| {
            let mut mirror = Mirror::default();
            mirror.take(file, held_name(shelf, file)).ok().map(|()| mirror)
        })
    }

    pub fn create(shelf: Option<&Shelf>) -> Mirror {
        let file = shelf.and_then(|shelf| {
            let caller = (shelf.store.staging.caller)();
            let names = (now()..).map(|time| held_name(shelf, &shelf.folder.at(&format!("m{time}-{caller}"))));
            let mut tries = names
                .map(|held| shelf.create(&held).and_then(|_| held.open_to_change()).map(|file| (held, Rc::new(file))));
            tries.find(|created| !matches!(created, Err(ErrorCode::Exist)))?.ok()
        });
        Mirror { file, failed: now(), ..Mirror::default() }
    }

    pub fn release(&mut self) {
        let Some((held, _)) = self.file.take() else { return };
        for (path, number) in self.unlinked.drain(..) {
            if self.items.get(&path).and_then(Item::link) != Some(number) {
                let _ = shelf::link(&held, number).remove();
            }
        }
        let _ = held.rename(&shelf::sibling(&held, "mirror"));
        self.released = Some(held);
    }

    /// Whether it is time to make it again.
    pub fn is_spent(&self, capacity: u64) -> bool {
        match self.file {
            Some(_) => self.end - self.first_end > capacity / 10,
            None => now().abs_diff(self.failed) > RETRY_MS,
        }
    }

    /// How far the file may grow. The first copy of a tree leaves room for later changes.
    pub fn most_bytes(&self, capacity: u64) -> u64 {
        capacity / 10 * if self.end == 0 { 3 } else { 5 }
    }

    pub fn discard(&mut self) {
        if let Some((held, _)) = self.file.take() {
            let numbers = self.items.values().filter_map(Item::link).chain(self.unlinked.drain(..).map(|link| link.1));
            shelf::discard(&held, &numbers.map(|number| shelf::link(&held, number)).collect::<Vec<_>>());
        }
        self.failed = now();
    }

    pub fn place(&self) -> Option<&Place> {
        self.file.as_ref().map(|(held, _)| held)
    }

    pub fn source(&self, part: Part) -> Source<'static> {
        Source::of(part, self.file.as_ref().map(|(held, file)| (held, file)))
    }

    /// Begins the next section.
    pub fn writer(&self) -> Option<Writer> {
        self.file.as_ref().map(|(_, file)| Writer::new(Rc::clone(file), self.end))
    }

    /// Gives the item that was there.
    pub fn set(&mut self, path: &str, item: Item) -> Item {
        let old = self.apply(path.to_owned(), item.clone());
        if old != item {
            self.unlinked.extend(old.link().map(|number| (path.to_owned(), number)));
            self.unwritten.push((path.to_owned(), item));
        }
        old
    }

    /// Ends the section. If it cannot be written the file goes, since it may be what has filled the disk.
    pub fn seal(&mut self, writer: Option<Writer>, running: Option<Cause>) {
        let index = postcard::to_allocvec(&(&running, std::mem::take(&mut self.unwritten))).expect("plain data");
        self.running = running;
        match writer.map(|writer| writer.seal(&index)) {
            Some(Ok(end)) => self.grow(end),
            Some(Err(_)) => self.discard(),
            None => {}
        }
    }

    /// Whatever follows the last whole section is written over.
    fn take(&mut self, from: &Place, held: Place) -> Result<(), ErrorCode> {
        let file = from.rename(&held).and_then(|()| held.open_to_change())?;
        while let Ok((index, end)) = section::read(&file, self.end)
            && let Ok((running, items)) = postcard::from_bytes::<(_, Vec<(String, Item)>)>(&index)
        {
            self.running = running;
            self.grow(end);
            for (path, item) in items {
                self.unchecked.push(path.clone());
                self.apply(path, item);
            }
        }
        (self.file, self.released) = (Some((held, Rc::new(file))), None);
        Ok(())
    }

    fn grow(&mut self, end: u64) {
        (self.first_end, self.end) = (if self.end == 0 { end } else { self.first_end }, end);
    }

    fn apply(&mut self, path: String, item: Item) -> Item {
        let old = if item.state.is_absent() { self.items.remove(&path) } else { self.items.insert(path, item) };
        old.unwrap_or_default()
    }
}

impl Item {
    pub fn part(&self) -> Option<Part> {
        if let State::File { bytes, .. } = self.state { Some(bytes) } else { None }
    }

    fn link(&self) -> Option<u64> {
        if let At::Link(number) = self.part()?.at { Some(number) } else { None }
    }
}

/// The entries of `map` that lie under `folder`.
pub fn under<'a, T>(
    map: &'a BTreeMap<String, T>,
    folder: &str,
) -> impl Iterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // `0` follows `/`.
    map.range(format!("{folder}/")..format!("{folder}0"))
}

fn held_name(shelf: &Shelf, file: &Place) -> Place {
    shelf::sibling(file, &format!("held-{}", (shelf.store.staging.caller)()))
}
