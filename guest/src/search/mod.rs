//! What `grep` and `find` share: a walk in steps, whose findings are merged under one budget.
//!
//! A step's findings depend only on its piece, and they are merged in order. So the reply is the same whether one
//! instance takes every step or a host spreads them over several, and whether or not the index has narrowed a piece.

mod glob;
mod hits;
mod index;
mod lines;
mod listing;
mod names;
mod parsed;
mod pattern;
mod query;
mod scope;

use serde::{Deserialize, Serialize};

pub use glob::{Glob, split as split_glob};
pub use hits::{Mode, Style};
pub use index::Index;
pub use lines::Lines;
pub use listing::{Full, Listed, Listing, Row};
pub use parsed::Parsed;
pub use scope::Scope;

use self::lines::Stretches;
use self::query::{Query, Step};
use self::scope::Selection;
use crate::refusal::{PathProblem, Refusal};
use crate::workspace::{Branch, Entry, Kind, Next, Skipped, Walk, Workspace};

pub struct Search {
    walk: Walk,
    query: Query,
    listing: Listing,
}

#[derive(Serialize, Deserialize)]
pub enum Piece {
    Branch(Branch),
    /// What the index has left of some branches, and what it saw them skip.
    Chosen(Vec<Chosen>, Skipped),
    /// The path of a file that an ordinary step could not hold.
    Large(String),
}

#[derive(Serialize, Deserialize)]
pub struct Chosen {
    path: String,
    kind: Kind,
    stretches: Option<Stretches>,
}

/// Where a host had best scan a piece. `wit/agent.wit` describes them.
pub enum Venue {
    Any,
    Index,
    Alone,
}

#[derive(Serialize, Deserialize)]
pub struct Findings(Vec<Row>, Skipped);

impl Search {
    pub fn begin(
        workspace: &Workspace,
        scope: &Scope,
        mut lines: Option<Lines>,
        listing: Listing,
    ) -> Result<(Search, Piece), Refusal> {
        let (found, kind) = workspace.existing(scope.path.unwrap_or("."))?;
        if kind == Kind::Special {
            return Err(found.refuse(PathProblem::Special));
        }
        if let Some(lines) = lines.as_mut().filter(|_| kind == Kind::File) {
            lines.given_path = scope.path.unwrap_or_default().into();
        }
        let mut glob = scope.glob.map(|glob| Glob::new(glob, &found.place, scope.glob_in_any_case)).transpose()?;
        let linked = glob.as_mut().filter(|_| kind == Kind::Folder).and_then(|glob| glob.follow_link(workspace));
        let (walk, first) = workspace.walk(linked.unwrap_or(found.place), kind, !scope.include_ignored);
        let query = Query { selection: Selection::new(scope, glob)?, lines };
        Ok((Search { walk, query, listing }, Piece::Branch(first)))
    }

    /// Must come before a step. The index takes none, and saves the time.
    pub fn compile(&mut self) -> Result<(), Refusal> {
        self.query.lines.as_mut().map_or(Ok(()), Lines::compile)
    }

    /// Takes every step on this instance.
    pub fn run(mut self, first: Piece, workspace: &Workspace) -> Result<Listed, Refusal> {
        self.compile()?;
        let mut pieces = vec![first];
        while let Some(piece) = pieces.pop() {
            let (findings, rest) = self.scan(piece);
            if !self.add(findings) {
                break;
            }
            pieces.extend(rest.into_iter().rev());
        }
        Ok(self.finish(workspace))
    }

    /// Takes one step. Gives its findings, and the pieces that come next.
    pub fn scan(&mut self, piece: Piece) -> (Findings, Vec<Piece>) {
        let (is_alone, root) = (matches!(piece, Piece::Large(_)), self.walk.start.clone());
        let mut step = Step { rows: self.listing.rows(), skipped: Skipped::default(), is_alone, large: None };
        let mut rest = Vec::new();
        match piece {
            Piece::Branch(branch) => {
                let (skipped, branches) = self.walk.step(branch, &mut |entry| self.query.visit(entry, &mut step));
                step.skipped.add(skipped);
                rest.extend(branches.into_iter().map(Piece::Branch));
            }
            Piece::Chosen(chosen, skipped) => {
                step.skipped = skipped;
                let mut chosen = chosen.into_iter();
                while let Some(Chosen { path, kind, stretches }) = chosen.next() {
                    match self.query.take(&Entry::at(&root, &path, kind), stretches, &mut step) {
                        Next::Stop => break,
                        Next::Pause => rest.push(Piece::Chosen(chosen.by_ref().collect(), Skipped::default())),
                        _ => {}
                    }
                }
            }
            Piece::Large(path) => drop(self.query.take(&Entry::at(&root, &path, Kind::File), None, &mut step)),
        }
        (Findings(step.rows.rows, step.skipped), step.large.map(Piece::Large).into_iter().chain(rest).collect())
    }

    /// False once the reply is full.
    pub fn add(&mut self, Findings(rows, skipped): Findings) -> bool {
        self.listing.add(rows, skipped)
    }

    pub fn finish(self, workspace: &Workspace) -> Listed {
        let mut listed = self.listing.finish();
        // Of a link that leads outside, nothing more can be known.
        let may_be_folder = |path: &String| {
            let found = workspace.resolve(&self.walk.start.at(path).absolute());
            found.map_or(true, |found| found.status.is_some_and(|status| status.kind == Kind::Folder))
        };
        let links = std::mem::take(&mut listed.skipped.links).into_iter().filter(|_| listed.seen == 0);
        listed.skipped.links.extend(links.filter(may_be_folder).take(1).map(|path| self.walk.start.at(&path).shown()));
        listed
    }
}

impl Piece {
    pub fn venue(&self) -> Venue {
        match self {
            Piece::Branch(Branch::After { .. }) => Venue::Index,
            Piece::Branch(Branch::Listed { .. }) | Piece::Chosen(..) => Venue::Any,
            Piece::Large(_) => Venue::Alone,
        }
    }
}
