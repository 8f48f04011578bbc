//! Where a filesystem ignores case or Unicode form, one file has many paths.

use std::collections::BTreeMap;

use super::Place;
use crate::text::fold_name;

/// The places met so far, by their folded paths.
#[derive(Default)]
pub struct Spellings(BTreeMap<String, Vec<Place>>);

impl Spellings {
    /// The spelling under which `place` was met. The disk is asked only about paths that fold alike.
    pub fn of<'a>(&'a self, place: &'a Place) -> &'a Place {
        let known = self.0.get(&fold(place)).filter(|known| !known.contains(place));
        known.and_then(|known| known.iter().find(|other| is_same(place, other))).unwrap_or(place)
    }

    /// Every spelling under which it was met.
    pub fn all(&self, place: &Place) -> impl Iterator<Item = &Place> {
        self.0.get(&fold(place)).into_iter().flatten().filter(|other| is_same(place, other))
    }

    pub fn add(&mut self, place: &Place) {
        let known = self.0.entry(fold(place)).or_default();
        known.extend((!known.contains(place)).then(|| place.clone()));
    }
}

fn fold(place: &Place) -> String {
    let path = place.absolute();
    if path.is_ascii() { path.to_ascii_lowercase() } else { fold_name(&path) }
}

fn is_same(a: &Place, b: &Place) -> bool {
    let is_one = |a: &Place, b: &Place| a.identity().is_ok_and(|identity| b.identity() == Ok(identity));
    // Two hard links are both listed.
    let are_both_listed = || {
        let entries = a.parent().open_folder().and_then(|folder| folder.read_directory());
        let names = std::iter::from_fn(|| entries.as_ref().ok()?.read_directory_entry().ok()?);
        names.filter(|entry| [a.name(), b.name()].contains(&&*entry.name)).count() == 2
    };
    is_one(a, b) && is_one(&a.parent(), &b.parent()) && !are_both_listed()
}
