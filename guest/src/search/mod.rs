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
pub use listing::{Listing, Room, Row, Rows};
pub use scan::Scanner;

use crate::Session;
use crate::protocol::{Args, Names, Reply};
use crate::refusal::{PathProblem, Refusal};
use crate::tools::{self, find::Find, grep::Grep};
use crate::workspace::{Kind, Next, Skipped, Walk};

/// How many results a dialect's `offset` may pass over.
const MOST_SKIPPED: i64 = 100_000;

pub struct Search {
    walk: Walk,
    query: Query,
    listing: Listing,
}

enum Query {
    Grep(Box<Grep>),
    Find(Find),
}

#[derive(Serialize, Deserialize)]
pub struct Findings(Vec<Row>, Skipped);

/// A whole search on this instance.
pub fn run(session: &mut Session, args: Args, names: &Names) -> Result<Reply, Refusal> {
    let (mut search, first) = Search::begin(session, args, names)?;
    let mut pieces = vec![first];
    while let Some(piece) = pieces.pop() {
        let (findings, rest) = search.scan(piece);
        if !search.add(findings) {
            break;
        }
        pieces.extend(rest.into_iter().rev());
    }
    Ok(search.finish(names).into())
}

impl Search {
    pub fn begin(session: &Session, args: Args, names: &Names) -> Result<(Search, Piece), Refusal> {
        let skip = args.integer("offset").unwrap_or(0);
        if skip > MOST_SKIPPED {
            return Err(Refusal::Rule("<offset> must be at most 100000; narrow the search instead"));
        }
        let listing = Listing::new(skip.max(0) as u64, tools::limit(args)?, session.budget);
        let found = session.workspace.resolve(args.optional_text("path").unwrap_or("."))?;
        let kind = found.status.ok_or_else(|| found.missing())?.kind;
        if kind == Kind::Special {
            return Err(found.refuse(PathProblem::Special));
        }
        let query = match names.tool.key {
            "grep" => Query::Grep(Grep::new(args, names, &found.place)?.into()),
            _ => Query::Find(Find::new(args, &found.place)?),
        };
        let (walk, first) = session.workspace.walk(found.place, kind, !args.flag("include_ignored"));
        Ok((Search { walk, query, listing }, first))
    }

    /// Takes one step. Gives its findings, and the pieces that come next.
    pub fn scan(&mut self, piece: Piece) -> (Findings, Vec<Piece>) {
        let (mut rows, start) = (self.listing.rows(), self.walk.start.clone());
        let (skipped, rest) = self.walk.step(piece, &mut |entry| {
            let next = match &self.query {
                Query::Grep(grep) => grep.visit(entry, &start, &mut rows),
                Query::Find(find) => find.visit(entry, &start, &mut rows),
            };
            if rows.room().is_spent() { Next::Stop } else { next }
        });
        (Findings(rows.rows, skipped), rest)
    }

    /// False once the reply is full.
    pub fn add(&mut self, Findings(rows, skipped): Findings) -> bool {
        self.listing.add(rows, skipped)
    }

    pub fn finish(&mut self, names: &Names) -> String {
        self.listing.finish("no matches", names)
    }
}
