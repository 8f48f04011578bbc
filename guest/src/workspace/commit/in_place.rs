//! Writing over a file's own bytes, where a rename would harm it.

use std::ops::Range;

use super::original::Original;
use crate::text::common_prefix;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::Reader;
use crate::workspace::fs::place::{sync, write_all};

/// Never truncates first. It grows first, so that a full disk fails before an old byte changes.
/// `touched` is kept to the old bytes that [`restore`] would have to put back.
pub fn write(original: &Original, content: &[u8], touched: &mut Range<usize>) -> Result<(), ErrorCode> {
    let (file, old) = (original.place.open_to_change()?, &original.bytes);
    let (start, shared) = (common_prefix(old, content), old.len().min(content.len()));
    let last = old[start..shared].iter().zip(&content[start..shared]).rposition(|(a, b)| a != b);
    let end = last.map_or(start, |last| start + last + 1);
    let shrinks = (content.len() as u64) < original.status.size;

    write_all(&file, &content[shared..], shared as u64)?;
    *touched = start..if shrinks { old.len() } else { end };
    write_all(&file, &content[start..end], start as u64)?;
    if !original.is_whole() {
        // The tail is not in memory, so nothing may fail once it is cut off.
        return sync(&file).and_then(|()| file.set_size(content.len() as u64));
    }
    if shrinks {
        file.set_size(content.len() as u64)?;
    }
    sync(&file)
}

pub fn restore(original: &Original, touched: &Range<usize>) -> Result<(), ErrorCode> {
    let restored = original.place.open_to_change().and_then(|file| {
        let written = write_all(&file, &original.bytes[touched.clone()], touched.start as u64);
        file.set_size(original.status.size).and(written).and_then(|()| sync(&file))
    });
    // What stopped the save may stop this too, at the byte where the save stopped.
    let is_intact = || Reader::open(&original.place).is_ok_and(|mut file| file.holds(&original.bytes).unwrap_or(false));
    restored.or_else(|error| if is_intact() { Ok(()) } else { Err(error) })
}
