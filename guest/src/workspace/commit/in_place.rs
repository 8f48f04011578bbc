//! Writing over a file's own bytes, where a rename would harm it. Both contents are whole files meanwhile.

use super::system::{read, size};
use crate::text::common_prefix;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::{sync, write_all};
use crate::workspace::{Place, Reader};

const CHUNK_BYTES: u64 = 256 << 10;

/// Copies the rest of `from`, which is at `offset`.
pub fn copy(from: &mut Reader, to: &Descriptor, mut offset: u64) -> Result<(), ErrorCode> {
    loop {
        let chunk = read(from, CHUNK_BYTES)?;
        if chunk.is_empty() {
            return Ok(());
        }
        write_all(to, &chunk, offset)?;
        offset += chunk.len() as u64;
    }
}

/// Gives `target` the bytes of `source`. It never truncates first, and writes only what differs. It
/// grows first, so that a full disk fails before an old byte changes.
pub fn write(source: &Place, target: &Place) -> Result<(), ErrorCode> {
    let (wanted, had) = (size(source)?.ok_or(ErrorCode::NoEntry)?, size(target)?.ok_or(ErrorCode::NoEntry)?);
    let (file, shared) = (target.open_to_change()?, wanted.min(had));
    let mut tail = Reader::open(source)?;
    tail.seek(shared);
    copy(&mut tail, &file, shared)?;

    let (mut new, mut old) = (Reader::open(source)?, Reader::open(target)?);
    for offset in (0..shared).step_by(CHUNK_BYTES as usize) {
        let length = CHUNK_BYTES.min(shared - offset);
        let (new, old) = (read(&mut new, length)?, read(&mut old, length)?);
        let start = common_prefix(&new, &old);
        if let Some(last) = new[start..].iter().zip(&old[start..]).rposition(|(new, old)| new != old) {
            write_all(&file, &new[start..=start + last], offset + start as u64)?;
        }
    }
    if wanted < had {
        file.set_size(wanted)?;
    }
    sync(&file)
}

/// Whether `file` is what a write from one content to the other can leave, wherever it stopped.
pub fn is_between(file: &Place, one: &Place, other: &Place) -> Result<bool, ErrorCode> {
    let (Some(length), Some(a), Some(b)) = (size(file)?, size(one)?, size(other)?) else { return Ok(false) };
    if !(a.min(b)..=a.max(b)).contains(&length) {
        return Ok(false);
    }
    let mut readers = [Reader::open(file)?, Reader::open(one)?, Reader::open(other)?];
    for _ in 0..length.div_ceil(CHUNK_BYTES) {
        let [now, one, other] = readers.each_mut().map(|reader| read(reader, CHUNK_BYTES));
        let (now, one, other) = (now?, one?, other?);
        // After a power cut, the part by which it grew may hold zeros.
        let fits = |(at, byte)| [&one, &other].iter().any(|content| content.get(at).unwrap_or(&0) == byte);
        if now != one && now != other && !now.iter().enumerate().all(fits) {
            return Ok(false);
        }
    }
    Ok(true)
}
