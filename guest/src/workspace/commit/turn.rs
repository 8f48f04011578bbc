//! Taking a turn in a work folder: put a lease there, then look, and withdraw if there is another.

use super::marks;
use super::system::{System, create};
use super::work_folder::{LEASE, WorkFolder, parse};
use crate::wasi::clocks::{monotonic_clock, wall_clock};
use crate::wasi::filesystem::types::ErrorCode;
use crate::workspace::fs::place::{Mark, nanoseconds};
use crate::workspace::{Kind, Place};

/// The error when another process has the turn, or has taken it over.
pub const BUSY: ErrorCode = ErrorCode::WouldBlock;
/// The error when a work folder is there that we may not use.
pub const BLOCKED: ErrorCode = ErrorCode::NoLock;

pub const MILLISECOND: u64 = 1_000_000;
const PATIENCE: u64 = 8000 * MILLISECOND;
/// A lease that has not been renewed for this long was left by a crash.
const STALE: u64 = 3000 * MILLISECOND;
/// The same for a holder that seems to run, since its number may have passed to another process.
const STALE_IF_RUNNING: u64 = 180_000 * MILLISECOND;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    ForTurn,
    /// Only until it is plain whether the holder lives.
    ForSignOfLife,
}

/// What a new holder finds.
#[derive(Default)]
pub struct Found {
    /// The files of earlier holders.
    pub names: Vec<String>,
    /// A holder had died or stalled.
    pub took_over: bool,
    /// The target of its mark, if it had one.
    pub mark: Option<String>,
}

pub struct Turn<'a> {
    pub system: System,
    pub folder: &'a WorkFolder,
    pub holder: &'a str,
}

enum Attempt {
    Won(Vec<String>),
    /// The lease or the mark, and a name that begins with its holder's.
    HeldBy(Place, String),
    /// The folder went as we looked, or somebody else came at the same moment.
    Again,
    /// It is another user's.
    Closed,
}

impl Turn<'_> {
    /// `goes_on` is asked before each pause.
    pub fn take(&self, wait: Wait, mut goes_on: impl FnMut() -> bool) -> Result<Found, ErrorCode> {
        let (began, mut found) = (monotonic_clock::now(), Found::default());
        // The other's lease, and since when we have seen it so.
        let (mut watched, mut since) = (None, began);
        loop {
            let (attempt, now) = (self.attempt()?, monotonic_clock::now());
            let is_late = now - began > PATIENCE || !goes_on();
            match attempt {
                Attempt::Won(names) => return Ok(Found { names, ..found }),
                Attempt::Closed if is_late || wait == Wait::ForSignOfLife => return Err(BLOCKED),
                _ if is_late => return Err(BUSY),
                Attempt::Closed | Attempt::Again => {}
                Attempt::HeldBy(lease, name) => {
                    let Some(mark) = lease.mark()? else { continue };
                    let is_running = self.system.is_running(name.split('.').next().unwrap_or_default());
                    let seen = Some((name.clone(), mark));
                    let has_moved = watched.is_some() && watched != seen;
                    if watched != seen {
                        (watched, since) = (seen, now);
                    }
                    if is_abandoned(is_running, mark, now - since) {
                        self.remove(&lease, &name)?;
                        found.mark = Some(name).filter(|_| lease == self.folder.0).or(found.mark);
                        (watched, found.took_over) = (None, true);
                        continue;
                    }
                    if wait == Wait::ForSignOfLife && (has_moved || is_running.is_some()) {
                        return Err(BUSY);
                    }
                }
            }
            // The clock's last digits keep two that wait out of step.
            monotonic_clock::subscribe_duration(MILLISECOND / 8 + now % (MILLISECOND / 4) + (now - since) / 16).block();
        }
    }

    /// Several may do this at once: a lease's name is its holder's alone, and a mark is looked at again.
    fn remove(&self, lease: &Place, name: &str) -> Result<(), ErrorCode> {
        let is_there = || *lease != self.folder.0 || marks::is_mark(lease, name);
        match is_there().then(|| lease.remove()) {
            Some(Err(error)) if is_there() => Err(if forbids(error) { BLOCKED } else { error }),
            _ => Ok(()),
        }
    }

    fn attempt(&self) -> Result<Attempt, ErrorCode> {
        let is_new = match self.system.make_private_folder(&self.folder.0) {
            Err(ErrorCode::Exist) => false,
            made => made.map(|()| true)?,
        };
        match self.announce(is_new) {
            Err(ErrorCode::NoEntry) => Ok(Attempt::Again),
            // A file or a link has its name.
            Err(ErrorCode::NotDirectory | ErrorCode::Loop) => self.in_the_way(),
            Err(error) => {
                let _ = self.folder.withdraw(self.holder);
                if forbids(error) && !is_new { Ok(Attempt::Closed) } else { Err(error) }
            }
            attempt => attempt,
        }
    }

    fn in_the_way(&self) -> Result<Attempt, ErrorCode> {
        let place = &self.folder.0;
        let is_stray = match place.read_link() {
            Ok(target) if marks::is_target(&target) => return Ok(Attempt::HeldBy(place.clone(), target)),
            // A mark has just gone, and what is there now may be the next.
            Err(ErrorCode::NoEntry | ErrorCode::Invalid) => {
                place.status()?.is_some_and(|status| !matches!(status.kind, Kind::Link | Kind::Folder))
            }
            _ => true,
        };
        is_stray.then(|| place.remove()).transpose().map(|_| Attempt::Again).map_err(|_| BLOCKED)
    }

    fn announce(&self, is_new: bool) -> Result<Attempt, ErrorCode> {
        let lease = self.folder.file(self.holder, LEASE);
        let rival =
            |names: &[String]| names.iter().find(|name| parse(name).1 == LEASE && *name != lease.name()).cloned();
        let mut names = if is_new { Vec::new() } else { self.folder.names()? };
        // Ours is there already if we came by another spelling, or to recover.
        if !names.iter().any(|name| name == lease.name()) {
            if let Some(name) = rival(&names) {
                return Ok(Attempt::HeldBy(self.folder.0.join(&name), name));
            }
            create(&lease)?;
            names = self.folder.names()?;
            if rival(&names).is_some() {
                return self.folder.withdraw(self.holder).map(|()| Attempt::Again);
            }
        }
        names.retain(|name| parse(name).0 != self.holder && parse(name).1 != LEASE);
        Ok(Attempt::Won(names))
    }
}

fn is_abandoned(is_running: Option<bool>, (_, renewed): Mark, watched_for: u64) -> bool {
    let limit = match is_running {
        Some(false) => return true,
        Some(true) => STALE_IF_RUNNING,
        None => STALE,
    };
    // Its age may be wrong, if clocks disagree; how long we have watched it cannot be.
    let age = renewed.map_or(0, |time| nanoseconds(wall_clock::now()).saturating_sub(time));
    age > limit.into() || watched_for > limit
}

pub fn forbids(error: ErrorCode) -> bool {
    matches!(error, ErrorCode::Access | ErrorCode::NotPermitted | ErrorCode::ReadOnly)
}
