//! The staging file of `x` is `.x.drawknife`. It is created exclusively, so it is also the lock
//! that keeps other processes from changing `x`.
//!
//! No descriptor stays open, since one call may lock thousands of files. A lock knows its file by
//! size and time instead: one that was taken over is seconds younger.

use xxhash_rust::xxh3::xxh3_64;

use crate::Staging;
use crate::wasi::clocks::{monotonic_clock, wall_clock};
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags};
use crate::workspace::Place;
use crate::workspace::fs::SUFFIX;
use crate::workspace::fs::place::{Mark, nanoseconds, sync, write_all};

/// The error when another process holds the lock, or has taken it over.
pub const BUSY: ErrorCode = ErrorCode::WouldBlock;
/// The error when something that cannot be removed has the lock's name.
pub const BLOCKED: ErrorCode = ErrorCode::NoLock;

pub const MILLISECOND: u64 = 1_000_000;
/// A lock that has not changed for this long was left by a crash.
const STALE: u64 = 3000 * MILLISECOND;
const PATIENCE: u64 = 8000 * MILLISECOND;

/// The lock's name beside `target`.
pub fn lock_of(target: &Place) -> Place {
    let name = target.name();
    // Most filesystems allow 255 bytes.
    let name = if name.len() > 200 { &format!("{:016x}", xxh3_64(name.as_bytes())) } else { name };
    target.parent().join(&format!(".{name}{SUFFIX}"))
}

/// Another name that belongs to a lock's holder. It never ends as a lock's name does.
pub fn beside(lock: &Place, purpose: &str) -> Place {
    lock.at(&format!("{}~{purpose}", lock.path))
}

/// The name from which a staged file with this mark is renamed into place.
fn last_name(lock: &Place, mark: Mark) -> Place {
    beside(lock, &format!("{:08x}", xxh3_64(format!("{mark:?}").as_bytes()) as u32))
}

pub struct Lease {
    pub place: Place,
    /// As it was when we last touched it.
    pub mark: Option<Mark>,
    /// It is now a second name of the saved file.
    published: bool,
}

impl Lease {
    /// Waits for its turn. `took_over` says whether this call has cleared a stale lock before.
    pub fn take(place: Place, staging: Option<Staging>, took_over: &mut bool) -> Result<Lease, ErrorCode> {
        let create = || match staging {
            Some(staging) => (staging.create)(&place.parent().open_folder()?, place.name()),
            None => place.open(OpenFlags::CREATE | OpenFlags::EXCLUSIVE, DescriptorFlags::WRITE).map(drop),
        };
        let began = monotonic_clock::now();
        // The other holder's file, and since when we have seen it so.
        let mut watched = (None, began);
        while let Err(error) = create() {
            if error != ErrorCode::Exist {
                return Err(error);
            }
            let (mark, now) = (place.mark()?, monotonic_clock::now());
            if now - began > PATIENCE {
                return Err(BUSY);
            } else if mark != watched.0 {
                watched = (mark, now);
            }
            let age = |(_, time): Mark| time.map_or(0, |time| nanoseconds(wall_clock::now()).saturating_sub(time));
            // Its age may be wrong, if clocks disagree; how long we have watched it cannot be.
            let pause = match mark.filter(|&mark| age(mark) > STALE.into() || now - watched.1 > STALE) {
                Some(stale) => {
                    clear(&place, stale).map_err(|_| BLOCKED)?;
                    // Others who saw it stale clear it too. They must be done before we create ours.
                    if std::mem::replace(took_over, true) { continue } else { 20 * MILLISECOND }
                }
                None => MILLISECOND / 4 + (now - watched.1) / 16,
            };
            monotonic_clock::subscribe_duration(pause).block();
        }
        let mut lock = Lease { place, mark: None, published: false };
        lock.mark = lock.place.mark()?;
        Ok(lock)
    }

    pub fn check(&self) -> Result<(), ErrorCode> {
        self.check_name(&self.place)
    }

    /// Writes and syncs the staged content.
    pub fn fill(&mut self, bytes: &[u8]) -> Result<(), ErrorCode> {
        self.change(|file, _| write_all(file, bytes, 0).and_then(|()| sync(file)))
    }

    /// Shows that its holder is alive.
    pub fn renew(&mut self) -> Result<(), ErrorCode> {
        self.change(|file, size| file.set_size(size))
    }

    /// Puts the staged content at `target`: over what is there, or else only if nothing is.
    ///
    /// The lock's own name is not what is renamed. So it is held to the end of the save, and a
    /// holder that has stalled cannot rename its successor's file, nor its own once that is cleared.
    pub fn publish(&mut self, target: &Place, over: bool) -> Result<(), ErrorCode> {
        let last = last_name(&self.place, self.mark.ok_or(BUSY)?);
        let published = match self.place.link(&last) {
            Ok(()) => {
                let published =
                    self.check_name(&last).and_then(|()| if over { last.rename(target) } else { last.link(target) });
                if published.is_err() || !over {
                    let _ = last.remove();
                }
                published
            }
            // The filesystem has no hard links.
            Err(ErrorCode::Unsupported | ErrorCode::NotPermitted) if !over && target.status()?.is_some() => {
                Err(ErrorCode::Exist)
            }
            Err(ErrorCode::Unsupported | ErrorCode::NotPermitted) => {
                self.check().and_then(|()| self.place.rename(target))
            }
            Err(error) => Err(error),
        };
        self.published = published.is_ok();
        published.map_err(|error| if error == ErrorCode::NoEntry { BUSY } else { error })
    }

    fn check_name(&self, name: &Place) -> Result<(), ErrorCode> {
        if self.mark.is_some() && name.mark()? == self.mark { Ok(()) } else { Err(BUSY) }
    }

    fn change(&mut self, change: impl FnOnce(&Descriptor, u64) -> Result<(), ErrorCode>) -> Result<(), ErrorCode> {
        let opened = self.place.open(OpenFlags::empty(), DescriptorFlags::WRITE);
        let file = opened.map_err(|error| if error == ErrorCode::NoEntry { BUSY } else { error })?;
        let mark = || file.stat().map(|stat| crate::workspace::Status::from(stat).mark());
        let (size, _) = Some(mark()?).filter(|&mark| Some(mark) == self.mark).ok_or(BUSY)?;
        self.mark = None;
        let changed = change(&file, size);
        self.mark = Some(mark()?);
        changed
    }
}

/// Removes a stale lock, and then whatever its holder could still act through.
fn clear(lock: &Place, mark: Mark) -> Result<(), ErrorCode> {
    [lock.clone(), last_name(lock, mark), beside(lock, "old")].iter().try_for_each(Place::remove)
}

impl Drop for Lease {
    fn drop(&mut self) {
        let is_ours = match self.place.status() {
            // Once published, it changes with the file.
            Ok(Some(now)) => self.mark.is_none_or(|mark| mark == now.mark()) || (self.published && now.links > 1),
            Ok(None) => false,
            Err(_) => true,
        };
        if is_ours {
            // If this fails, the next save of the file clears it.
            let _ = self.place.remove();
        }
    }
}
