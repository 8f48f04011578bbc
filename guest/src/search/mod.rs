//! What `grep` and `find` share: a walk in steps, whose findings are merged under one budget.
//!
//! A step's findings depend only on its piece, and they are merged in order. So the reply is the
//! same whether one instance takes every step or a host spreads them over several.

mod glob;
mod hits;
mod listing;
mod scan;

use serde::{Deserialize, Serialize};

pub use crate::workspace::Piece;
pub use glob::Glob;
pub use hits::{Hits, Mode, Style};
pub use listing::{Full, Listed, Listing, Room, Row, Rows};
pub use scan::Scanner;

use crate::refusal::{PathProblem, Refusal};
use crate::workspace::{Entry, Kind, Next, Place, Skipped, Walk, Workspace};

pub struct Search {
    walk: Walk,
    query: Box<dyn Query>,
    listing: Listing,
}

/// What a tool looks for in each entry under `start`.
pub trait Query {
    fn visit(&self, entry: &Entry, start: &Place, rows: &mut Rows) -> Next;
}

#[derive(Serialize, Deserialize)]
pub struct Findings(Vec<Row>, Skipped);

impl Search {
    pub fn begin<Q: Query + 'static>(
        workspace: &Workspace,
        path: Option<&str>,
        include_ignored: bool,
        listing: Listing,
        query: impl FnOnce(&Place) -> Result<Q, Refusal>,
    ) -> Result<(Search, Piece), Refusal> {
        let (found, kind) = workspace.existing(path.unwrap_or("."))?;
        if kind == Kind::Special {
            return Err(found.refuse(PathProblem::Special));
        }
        let query = Box::new(query(&found.place)?);
        let (walk, first) = workspace.walk(found.place, kind, !include_ignored);
        Ok((Search { walk, query, listing }, first))
    }

    /// Takes every step on this instance.
    pub fn run(mut self, first: Piece) -> Listed {
        let mut pieces = vec![first];
        while let Some(piece) = pieces.pop() {
            let (findings, rest) = self.scan(piece);
            if !self.add(findings) {
                break;
            }
            pieces.extend(rest.into_iter().rev());
        }
        self.finish()
    }

    /// Takes one step. Gives its findings, and the pieces that come next.
    pub fn scan(&mut self, piece: Piece) -> (Findings, Vec<Piece>) {
        let (mut rows, start) = (self.listing.rows(), self.walk.start.clone());
        let (skipped, rest) = self.walk.step(piece, &mut |entry| {
            let next = self.query.visit(entry, &start, &mut rows);
            if rows.room().is_spent() { Next::Stop } else { next }
        });
        (Findings(rows.rows, skipped), rest)
    }

    /// False once the reply is full.
    pub fn add(&mut self, Findings(rows, skipped): Findings) -> bool {
        self.listing.add(rows, skipped)
    }

    pub fn finish(self) -> Listed {
        self.listing.finish()
    }
}
