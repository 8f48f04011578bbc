//! Finds the files that a change breaks. The parsers are in a component of their own, which the host lends.

use super::{Change, Content, Lease, New};
use crate::imports::{Aids, Fault, Unaided};
use crate::note::Note;
use crate::refusal::Refusal;
use crate::text::{self, clip, dotenv, excerpt};
use crate::wasi::clocks::monotonic_clock;
use crate::workspace::Workspace;

const EXTENSIONS: &str = "py pyi pyw js jsx mjs cjs ts tsx mts cts rs json jsonc toml yaml yml";
const MOST_BYTES: usize = 512_000;
/// Files that a batch has not come to by then go unchecked.
const MOST_NANOSECONDS: u64 = 5_000_000_000;
/// Later notes come without their lines.
const MOST_QUOTED: usize = 5;
const LINES_AROUND: usize = 2;
const WIDTH: usize = 200;

impl Workspace {
    /// A note for each file that will not parse, and did before or is new.
    pub(super) fn syntax_notes(&self, changes: &[Change], lease: &mut Lease) -> Result<Vec<Note>, Refusal> {
        let (mut notes, mut began) = (Vec::new(), None);
        for change in changes {
            let (Some(aids), New::File { content: Content::Bytes(new), .. }) = (self.imports.aids, &change.new) else {
                continue;
            };
            // Only an undo gives a mode, and what it brings back is not new.
            let is_restored = matches!(change.new, New::File { mode: Some(_), like: None, .. });
            if is_restored || !has_parser(change.place.name()) || new.len() > MOST_BYTES {
                continue;
            }
            let now = monotonic_clock::now();
            if now - *began.get_or_insert(now) > MOST_NANOSECONDS {
                break;
            }

            let (path, decoding) = (change.place.shown(), self.decoding(None)?.of(&[]));
            let new = decoding.shown(new);
            let Some(Some((line, message))) = parse(aids, &path, &new, lease)? else { continue };
            let old = change.like();
            if let Some(old) = old
                && !(old.is_whole() && parse(aids, &path, &decoding.shown(&old.bytes), lease)? == Some(None))
            {
                continue;
            }
            let (line, lines) = around(&new, line as usize);
            let lines = if notes.len() < MOST_QUOTED { lines } else { Vec::new() };
            notes.push(Note::Broken { path, is_new: old.is_none(), line, message: clip(&message, WIDTH), lines });
        }
        Ok(notes)
    }
}

/// A note could quote the secrets of a `.env.json`.
fn has_parser(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    EXTENSIONS.split(' ').any(|known| Some(known) == extension) && !dotenv::is_named(name)
}

/// Absent if there is no telling.
fn parse(aids: Aids, path: &str, text: &[u8], lease: &mut Lease) -> Result<Option<Option<Fault>>, Refusal> {
    let Ok(text) = simdutf8::basic::from_utf8(&text[text::start(text)..]) else { return Ok(None) };
    let answer = (aids.parse)(path, text);
    lease.keep_alive()?;
    match answer {
        Ok(fault) => Ok(Some(fault)),
        Err(Unaided::Failed) => Ok(None),
        Err(Unaided::Loading) => Err(Refusal::Loading),
    }
}

/// The line, or the last if it lies past the end, and the numbered lines there.
fn around(text: &[u8], line: usize) -> (usize, Vec<(usize, String)>) {
    let text = text::matching::shown(text);
    let line = line.min(text::lines::count(&text)).max(1);
    let lines = (1..).zip(text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n'));
    let near = lines.take(line + LINES_AROUND).skip(line.saturating_sub(LINES_AROUND + 1));
    (line, near.map(|(number, content)| (number, excerpt(content, 0, WIDTH))).collect())
}
