//! A file, an old text and a new one, parted by NULs. Matching agrees with a naive search, and
//! explaining a miss never panics.

#![no_main]

use drawknife_text::matching::{self, Mismatch, Replacement};
use drawknife_text::{nearest, splice};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [file, old, new] = input.splitn(3, '\0').collect::<Vec<_>>()[..] else { return };
    if old.is_empty() {
        return;
    }
    let bytes = file.as_bytes();
    let naive = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(old.as_bytes()));
    assert!(matching::occurrences(bytes, old.as_bytes()).eq(naive));

    match matching::find(bytes, Replacement { old, new, all: new.len() % 2 == 0, whole_word: new.len() % 3 == 1 }) {
        Ok(matches) => assert!(String::from_utf8(splice::apply(bytes, matches.splices(), usize::MAX).unwrap()).is_ok()),
        Err(Mismatch::Absent) => drop(nearest::explain(&matching::shown(bytes), 1, old, new)),
        Err(_) => {}
    }
});
