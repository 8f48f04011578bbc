//! Walks the tree as a scan would walk the disk, and keeps only what may match.

use super::reading::{Content, Text};
use crate::search::lines::{MOST_HELD, Sieve, Stretch, Stretches};
use crate::search::{Chosen, Piece, Search};
use crate::text::sieve::{Filters, Passed};
use crate::workspace::{Body, Branch, Entry, Folder, Kind, Node, Skipped};

/// The work of a piece, in bytes to read. Opening a file counts as some.
const PIECE_BYTES: usize = 2 << 20;
const OPEN_BYTES: usize = 32 << 10;
/// A common word fills a reply from the first few pieces, so the rest of the tree is left for later.
const MOST_PIECES: usize = 2;
const MOST_DEPTH: usize = 64;
/// Neighbouring stretches are read as one up to this size.
const JOINED_BYTES: u32 = 128 << 10;

struct Narrowing<'a> {
    search: &'a Search,
    /// Absent if only paths are wanted.
    sieve: Option<(Sieve<'a>, Passed)>,
    path: String,
    pieces: Vec<Piece>,
    /// The piece being filled.
    chosen: Vec<Chosen>,
    skipped: Skipped,
    bytes: usize,
}

/// The pieces for the entries of `folder` that come after `name`. Absent if nothing can be ruled out.
pub fn narrow(
    search: &Search,
    filters: &Filters,
    folder: &Folder<Content>,
    path: String,
    name: &str,
) -> Option<Vec<Piece>> {
    let sieve = match &search.query.lines {
        Some(lines) => Some(lines.sieve().and_then(|sieve| filters.sift(sieve.needles).map(|passed| (sieve, passed)))?),
        None => None,
    };
    let mut narrowing = Narrowing {
        search,
        sieve,
        path,
        pieces: Vec::new(),
        chosen: Vec::new(),
        skipped: Skipped::default(),
        bytes: 0,
    };
    narrowing.folder(folder, name, 0);
    narrowing.end_piece();
    Some(narrowing.pieces)
}

impl Narrowing<'_> {
    fn folder(&mut self, folder: &Folder<Content>, after: &str, depth: usize) {
        if folder.rules.unusable().next().is_some() {
            self.end_piece();
            self.skipped.unusable.extend(folder.rules.unusable().cloned());
        }
        self.skipped.unreadable += if after.is_empty() { folder.unreadable } else { 0 };
        for node in &folder.nodes[folder.after(after)..] {
            // Nearly every entry ends here, before its path is spelt out.
            match (&node.body, &self.sieve) {
                (Body::File { kept: Content::Text(text), .. }, Some((sieve, passed)))
                    if !may_match(text, sieve, passed) =>
                {
                    continue;
                }
                (Body::File { .. }, _) if !self.search.query.selection.may_take(&node.name) => continue,
                _ => {}
            }
            let length = self.path.len();
            self.path.extend([if length == 0 { "" } else { "/" }, &node.name]);
            self.node(node, depth);
            self.path.truncate(length);
            if self.pieces.len() >= MOST_PIECES {
                return self.leave(&node.name);
            }
        }
    }

    fn node(&mut self, node: &Node<Content>, depth: usize) {
        let kind = match node.body {
            Body::File { .. } => Kind::File,
            Body::Folder(_) | Body::Unlisted => Kind::Folder,
            Body::Other(kind) => kind,
            Body::Ignored => return self.skipped.ignored += 1,
            Body::Git => return,
        };
        let (Search { query, walk, .. }, path) = (self.search, &self.path);
        let entry = Entry::at(&walk.start, path, kind);
        if kind == Kind::Link {
            self.skipped.link(path);
        }
        if query.selection.prunes(&entry) {
            return;
        } else if query.takes(&entry) {
            self.choose(&node.body, kind);
        }
        match &node.body {
            Body::Folder(folder) if depth < MOST_DEPTH => self.folder(folder, "", depth + 1),
            Body::Folder(_) | Body::Unlisted => self.leave(""),
            _ => {}
        }
    }

    fn choose(&mut self, body: &Body<Content>, kind: Kind) {
        let (bytes, stretches) = match (body, &self.sieve) {
            (_, None) => (OPEN_BYTES / 16, None),
            (Body::File { kept: Content::Binary, .. }, _) => return self.skipped.binary += 1,
            (Body::File { kept: Content::Text(text), mark, .. }, Some((sieve, passed))) => {
                let is_whole = sieve.whole_files || text.blocks.len() == 1 || (sieve.counts_encodings && !text.is_utf8);
                let all = (!is_whole).then(|| stretches(text, passed)).flatten();
                let bytes =
                    all.as_ref().map_or(text.size, |all| all.iter().map(|stretch| stretch.end - stretch.start).sum());
                (OPEN_BYTES + bytes as usize, all.map(|all| Stretches { mark: *mark, all }))
            }
            _ => (OPEN_BYTES, None),
        };
        self.chosen.push(Chosen { path: self.path.clone(), kind, stretches });
        self.bytes += bytes;
        if self.bytes >= PIECE_BYTES {
            self.end_piece();
        }
    }

    /// Leaves what comes after `name` in the current folder for another step.
    fn leave(&mut self, name: &str) {
        self.end_piece();
        self.pieces.push(Piece::Branch(Branch::After { folder: self.path.clone(), name: name.into() }));
    }

    fn end_piece(&mut self) {
        if !self.chosen.is_empty() || self.skipped != Skipped::default() {
            self.pieces.push(Piece::Chosen(std::mem::take(&mut self.chosen), std::mem::take(&mut self.skipped)));
        }
        self.bytes = 0;
    }
}

fn may_match(text: &Text, sieve: &Sieve, passed: &Passed) -> bool {
    text.blocks.iter().any(|block| passed.has(block.filter)) || (sieve.counts_encodings && !text.is_utf8)
}

/// The lines of the blocks that passed. Absent if one is too long for an ordinary step.
fn stretches(text: &Text, passed: &Passed) -> Option<Vec<Stretch>> {
    let mut all: Vec<Stretch> = Vec::new();
    let mut runs = text.blocks.chunk_by(|a, b| a.start == b.start).peekable();
    while let Some(run) = runs.next() {
        let (start, end) = (run[0].start, runs.peek().map_or(text.size, |next| next[0].start));
        match all.last_mut() {
            _ if !run.iter().any(|block| passed.has(block.filter)) => {}
            _ if (end - start) as usize > MOST_HELD => return None,
            Some(last) if last.end == start && end - last.start <= JOINED_BYTES => last.end = end,
            _ => all.push(Stretch { start, end, lines_before: run[0].lines_before }),
        }
    }
    Some(all)
}
