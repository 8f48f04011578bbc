//! Walks the tree as a scan would walk the disk, and keeps only what may match.

use std::slice;

use super::reading::{Block, Content, Text};
use crate::search::lines::{MOST_HELD, Sieve, Stretch, Stretches};
use crate::search::{Chosen, Piece, Search};
use crate::text::sieve::{Filters, Passed};
use crate::workspace::{Body, Branch, Entry, Folder, Kind, Node, Skipped};

/// The work of a piece, in bytes to read. Opening a file counts as some.
const PIECE_BYTES: usize = 1 << 20;
const OPEN_BYTES: usize = 16 << 10;
/// A common word fills a reply from the first few pieces, so the rest of the tree is left for later.
const MOST_PIECES: usize = 2;
const MOST_DEPTH: usize = 64;
/// Neighbouring stretches are read as one up to this size.
const JOINED_BYTES: u32 = 128 << 10;

struct Narrowing<'a> {
    search: &'a Search,
    /// Absent if only paths are wanted.
    sieve: Option<(Sieve<'a>, Passed)>,
    /// The path of the current entry, in parts, since few are ever spelt out.
    path: Vec<&'a str>,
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
    path: &str,
    name: &str,
) -> Option<Vec<Piece>> {
    let sieve = match &search.query.lines {
        Some(lines) => Some(lines.sieve().and_then(|sieve| filters.sift(sieve.needles).map(|passed| (sieve, passed)))?),
        None => None,
    };
    let path = [path].into_iter().filter(|path| !path.is_empty()).collect();
    let mut narrowing = Narrowing {
        search,
        sieve,
        path,
        pieces: Vec::new(),
        chosen: Vec::new(),
        skipped: Skipped::default(),
        bytes: 0,
    };
    narrowing.folder(folder, name);
    narrowing.end_piece();
    Some(narrowing.pieces)
}

impl<'a> Narrowing<'a> {
    fn folder(&mut self, folder: &'a Folder<Content>, after: &str) {
        if folder.rules.unusable().next().is_some() {
            self.end_piece();
            self.skipped.unusable.extend(folder.rules.unusable().cloned());
        }
        let mut nodes = folder.nodes[if after.is_empty() { 0 } else { folder.after(after) }..].iter();
        self.skipped.unreadable += if after.is_empty() { folder.unreadable } else { 0 };
        while let Some(node) = self.next(&mut nodes) {
            self.path.push(&node.name);
            self.node(node);
            self.path.pop();
            if self.pieces.len() >= MOST_PIECES {
                return self.leave(&node.name);
            }
        }
    }

    /// Passes over the files that are ruled out, which is nearly all of the work.
    fn next(&self, nodes: &mut slice::Iter<'a, Node<Content>>) -> Option<&'a Node<Content>> {
        let names = &self.search.query.selection.names;
        for node in nodes {
            let is_ruled_out = match (&node.body, &self.sieve) {
                (Body::File { kept: Content::Text(text), .. }, Some((sieve, passed))) => {
                    let mut may_match = passed.has(text.first) || (sieve.counts_encodings && !text.is_utf8);
                    for block in &text.later {
                        may_match |= passed.has(block.filter);
                    }
                    !may_match
                }
                (Body::File { .. }, _) => !names.may_hold(&node.name, node.tail),
                _ => false,
            };
            if !is_ruled_out {
                return Some(node);
            }
        }
        None
    }

    fn node(&mut self, node: &'a Node<Content>) {
        let kind = match node.body {
            Body::File { .. } => Kind::File,
            Body::Folder(_) | Body::Unlisted => Kind::Folder,
            Body::Other(kind) => kind,
            Body::Ignored => return self.skipped.ignored += 1,
            Body::Git => return,
        };
        let Search { query, walk, .. } = self.search;
        if kind != Kind::Folder || query.selection.may_judge_folder(&node.name, node.tail) {
            let path = self.path.join("/");
            let entry = Entry::at(&walk.start, &path, kind);
            if kind == Kind::Link {
                self.skipped.link(&path);
            }
            if query.selection.prunes(&entry) {
                return;
            } else if query.takes(&entry) {
                self.choose(path, &node.body, kind);
            }
        }
        match &node.body {
            Body::Folder(folder) if self.path.len() < MOST_DEPTH => self.folder(folder, ""),
            Body::Folder(_) | Body::Unlisted => self.leave(""),
            _ => {}
        }
    }

    fn choose(&mut self, path: String, body: &Body<Content>, kind: Kind) {
        let (bytes, stretches) = match (body, &self.sieve) {
            (_, None) => (OPEN_BYTES / 16, None),
            (Body::File { kept: Content::Binary, .. }, _) => return self.skipped.binary += 1,
            (Body::File { kept: Content::Text(text), mark, .. }, Some((sieve, passed))) => {
                let is_whole = sieve.whole_files || text.later.is_empty() || (sieve.counts_encodings && !text.is_utf8);
                let all = (!is_whole).then(|| stretches(text, passed)).flatten();
                let bytes =
                    all.as_ref().map_or(text.size, |all| all.iter().map(|stretch| stretch.end - stretch.start).sum());
                (OPEN_BYTES + bytes as usize, all.map(|all| Stretches { mark: *mark, all }))
            }
            _ => (OPEN_BYTES, None),
        };
        self.chosen.push(Chosen { path, kind, stretches });
        self.bytes += bytes;
        if self.bytes >= PIECE_BYTES {
            self.end_piece();
        }
    }

    /// Leaves what comes after `name` in the current folder for another step.
    fn leave(&mut self, name: &str) {
        self.end_piece();
        self.pieces.push(Piece::Branch(Branch::After { folder: self.path.join("/"), name: name.into() }));
    }

    fn end_piece(&mut self) {
        if !self.chosen.is_empty() || self.skipped != Skipped::default() {
            self.pieces.push(Piece::Chosen(std::mem::take(&mut self.chosen), std::mem::take(&mut self.skipped)));
        }
        self.bytes = 0;
    }
}

/// The lines of the blocks that passed. Absent if one is too long for an ordinary step.
fn stretches(text: &Text, passed: &Passed) -> Option<Vec<Stretch>> {
    let mut all: Vec<Stretch> = Vec::new();
    let blocks: Vec<Block> = text.blocks().collect();
    let mut runs = blocks.chunk_by(|a, b| a.start == b.start).peekable();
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
