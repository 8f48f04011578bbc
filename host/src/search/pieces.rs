//! Keeps the pieces of a search in order, whichever thread takes each.

use std::collections::BTreeMap;

use crate::sandbox::Piece;

/// How far helpers may run ahead of a slow piece, in bytes of findings.
const MAX_WAITING: usize = 4 << 20;

/// A piece's place in the order: its parent's place, then its own number.
pub type Place = Vec<usize>;

#[derive(Default)]
pub struct Pieces {
    unstarted: BTreeMap<Place, Piece>,
    /// Every piece not yet merged, with its findings once it has been scanned.
    unmerged: BTreeMap<Place, Option<Vec<u8>>>,
    waiting_bytes: usize,
    pub failure: Option<wasmtime::Error>,
}

impl Pieces {
    /// Takes what came of the piece at `place`.
    pub fn settle(&mut self, place: Place, findings: Option<Vec<u8>>, rest: Vec<Piece>) {
        for (number, piece) in rest.into_iter().enumerate() {
            let place = [&place[..], &[number]].concat();
            self.unmerged.insert(place.clone(), None);
            self.unstarted.insert(place, piece);
        }
        self.unmerged.remove(&place);
        if let Some(findings) = findings {
            self.waiting_bytes += findings.len();
            self.unmerged.insert(place, Some(findings));
        }
    }

    pub fn are_merged(&self) -> bool {
        self.unmerged.is_empty()
    }

    pub fn unstarted(&self) -> usize {
        self.unstarted.len()
    }

    pub fn next_findings(&mut self) -> Option<Vec<u8>> {
        let findings = self.unmerged.first_entry().filter(|first| first.get().is_some())?.remove()?;
        self.waiting_bytes -= findings.len();
        Some(findings)
    }

    pub fn next_piece(&mut self) -> Option<(Place, Piece)> {
        let needed_next = self.unstarted.keys().next() == self.unmerged.keys().next();
        if needed_next || self.waiting_bytes < MAX_WAITING { self.unstarted.pop_first() } else { None }
    }
}
