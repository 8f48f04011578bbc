//! Keeps the whole store within its days and its capacity.

use std::collections::BTreeMap;

use super::shelf::{self, Kind, now};
use crate::imports::Store;
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::fs::place::write_all;
use crate::workspace::{Place, list};

const HOUR_MS: u64 = 3_600_000;
const KEPT_MS: u64 = 7 * 24 * HOUR_MS;
/// The least that a file takes of a disk.
const BLOCK_BYTES: u64 = 4096;
/// Holds the time of the last sweep and the bytes in use. Processes may lose each other's additions, until the next.
const USAGE: &str = "usage";

/// What this instance has written and not yet added to the store's total. Absent before its first write.
#[derive(Default)]
pub struct Tally(Option<u64>);

impl Tally {
    /// Notes that `file` has grown, and makes room at the cost of other files if that is due.
    pub fn add(&mut self, store: Store, file: &Place, bytes: u64) {
        let uncounted = self.0.unwrap_or(0) + bytes;
        // A one-shot call makes no second write.
        let is_due = self.0.is_none() || uncounted >= store.capacity / 1000;
        self.0 = Some(if is_due { 0 } else { uncounted });
        if is_due {
            // The next portion tries again.
            let _ = count(store, file, uncounted);
        }
    }
}

pub fn on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(BLOCK_BYTES)
}

fn count(store: Store, spared: &Place, bytes: u64) -> Result<(), ErrorCode> {
    let top = shelf::open_folder(store, ".")?;
    let _ = (store.staging.create_private)(&top.root.folder, USAGE);
    let usage = top.at(USAGE).open_to_change()?;
    let (text, _) = usage.read(64, 0)?;
    let numbers: Vec<u64> = String::from_utf8_lossy(&text).split_whitespace().flat_map(str::parse).collect();
    let (swept, total) = match numbers[..] {
        [swept, total] if now().abs_diff(swept) < HOUR_MS && total.saturating_add(bytes) <= store.capacity => {
            (swept, total + bytes)
        }
        _ => (now(), sweep(store, &top, spared)?),
    };
    write_all(&usage, format!("{swept:20} {total:20}\n").as_bytes(), 0)
}

/// Removes what is too old, and then what there is no room for. Gives the bytes that are left.
fn sweep(store: Store, top: &Place, spared: &Place) -> Result<u64, ErrorCode> {
    let (mut total, mut candidates) = (0, Vec::new());
    for (name, _) in list(top)?.0.iter().filter(|(name, _)| name != USAGE) {
        let Ok(folder) = shelf::open_folder(store, name) else { continue };
        let (files, mut links) = (shelf::files(store, &folder), BTreeMap::<_, Vec<Place>>::new());
        if files.is_empty() && age(&top.at(name)).is_some_and(|(age, _)| age > HOUR_MS) {
            let _ = top.at(name).remove_folder();
        }
        // Links are not counted: their bytes were on this disk already.
        for (link, _) in files.iter().filter(|(_, kind)| *kind == Kind::Link) {
            links.entry(shelf::stem(link)).or_default().push(link.clone());
        }
        for (file, kind) in files.iter().filter(|(_, kind)| *kind != Kind::Link) {
            let Some((age, bytes)) = age(file) else { continue };
            let links = links.remove(shelf::stem(file)).unwrap_or_default();
            if age > KEPT_MS {
                shelf::discard(file, &links);
                continue;
            }
            total += bytes;
            if *kind != Kind::Held && file.absolute() != spared.absolute() {
                // From the top, so that no folder stays open.
                let from_top = |file: &Place| top.at(&file.absolute());
                candidates.push((
                    *kind == Kind::Free,
                    age,
                    bytes,
                    from_top(file),
                    Vec::from_iter(links.iter().map(from_top)),
                ));
            }
        }
    }
    // A mirror can be made again, so it goes before any change. A tenth is left free, so that sweeps are rare.
    candidates.sort_by_key(|&(is_mirror, age, ..)| (is_mirror, age));
    while total > store.capacity / 10 * 9
        && let Some((.., bytes, file, links)) = candidates.pop()
    {
        shelf::discard(&file, &links);
        total -= bytes;
    }
    Ok(total)
}

/// In milliseconds, with its size on the disk.
fn age(file: &Place) -> Option<(u64, u64)> {
    let status = file.status().ok()??;
    Some((now().saturating_sub((status.modified? / 1_000_000) as u64), on_disk(status.size)))
}
