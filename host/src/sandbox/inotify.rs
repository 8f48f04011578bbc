//! The process's one inotify queue, shared out among readers.
//!
//! No thread reads it. The kernel queues an event before the call that caused it returns, so a reader that
//! empties the queue itself has seen every change until then.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::bindings::drawknife::tools::changes::{Change, Unwatched};
use crate::lock;

/// A reader that is further behind is told that changes were lost.
const MOST_WAITING: usize = 100_000;
/// The filesystems that only this kernel changes: ext4, XFS, Btrfs, tmpfs, ramfs, overlayfs, F2FS, ZFS and bcachefs.
const LOCAL: [u32; 9] =
    [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0x8584_58F6, 0x794C_7630, 0xF2F5_2010, 0x2FC1_2FC1, 0xCA45_1A4E];
/// `FS_CASEFOLD_FL`. In such a folder an event may spell a name in another way than the listing does.
const IGNORES_CASE: u32 = 0x4000_0000;

/// Opened for the first watch.
static QUEUE: Mutex<Option<Queue>> = Mutex::new(None);

struct Queue {
    inotify: OwnedFd,
    /// Signals a mount, which changes a folder without an event.
    mounts: File,
    most_watches: usize,
    /// The readers of each watch.
    watches: BTreeMap<u32, BTreeSet<u64>>,
    /// What each reader has yet to take. Absent if some was lost.
    waiting: BTreeMap<u64, Option<BTreeSet<(u32, String)>>>,
}

pub struct Reader(u64);

impl Reader {
    pub fn new() -> Reader {
        static READERS: AtomicU64 = AtomicU64::new(0);
        Reader(READERS.fetch_add(1, Ordering::Relaxed))
    }

    pub fn watch(&self, folder: &File) -> Result<u32, Unwatched> {
        let is_local = rustix::fs::fstatfs(folder).is_ok_and(|system| LOCAL.contains(&(system.f_type as u32)));
        if !is_local || rustix::fs::ioctl_getflags(folder).is_ok_and(|flags| flags.bits() & IGNORES_CASE != 0) {
            return Err(Unwatched::Filesystem);
        }
        let mut queue = lock(&QUEUE);
        *queue = queue.take().or_else(Queue::open);
        let queue = queue.as_mut().ok_or(Unwatched::Unable)?;
        let entries = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MOVE_SELF;
        let events = entries | WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
        let added = inotify::add_watch(&queue.inotify, format!("/proc/self/fd/{}", folder.as_raw_fd()), events);
        let watch =
            added.map_err(|error| if error == Errno::NOSPC { Unwatched::Limit } else { Unwatched::Unable })? as u32;
        queue.watches.entry(watch).or_default().insert(self.0);
        if queue.watches.len() > queue.most_watches {
            queue.forget(self.0, watch);
            return Err(Unwatched::Limit);
        }
        queue.waiting.entry(self.0).or_insert_with(|| Some(BTreeSet::new()));
        Ok(watch)
    }

    pub fn forget(&self, watch: u32) {
        lock(&QUEUE).iter_mut().for_each(|queue| queue.forget(self.0, watch));
    }

    pub fn drain(&self) -> Option<Vec<Change>> {
        let Some(queue) = &mut *lock(&QUEUE) else { return Some(Vec::new()) };
        if !queue.share_out() {
            queue.waiting.values_mut().for_each(|waiting| *waiting = None);
        }
        let changes = queue.waiting.get_mut(&self.0).map_or(Some(BTreeSet::new()), |own| own.replace(BTreeSet::new()));
        Some(changes?.into_iter().map(|(folder, name)| Change { folder, name }).collect())
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if let Some(queue) = &mut *lock(&QUEUE) {
            let watches: Vec<u32> = queue.watches.keys().copied().collect();
            watches.into_iter().for_each(|watch| queue.forget(self.0, watch));
            queue.waiting.remove(&self.0);
        }
    }
}

impl Queue {
    fn open() -> Option<Queue> {
        let users: usize =
            std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?.trim().parse().ok()?;
        Some(Queue {
            inotify: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
            mounts: File::open("/proc/self/mountinfo").ok()?,
            // The rest are left to the user's editor.
            most_watches: users / 4,
            watches: BTreeMap::new(),
            waiting: BTreeMap::new(),
        })
    }

    fn forget(&mut self, reader: u64, watch: u32) {
        if self.watches.get_mut(&watch).is_some_and(|readers| readers.remove(&reader) && readers.is_empty()) {
            self.watches.remove(&watch);
            // It fails if the folder is gone, and its watch with it.
            let _ = inotify::remove_watch(&self.inotify, watch as i32);
        }
    }

    /// Empties the kernel's queue into those of the readers. False if changes were lost.
    fn share_out(&mut self) -> bool {
        let mut is_whole = poll(&mut [PollFd::new(&self.mounts, PollFlags::PRI)], Some(&Timespec::default())) == Ok(0);
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        // A program that never stops writing must not keep us here.
        for _ in 0..10 * MOST_WAITING {
            let event = match events.next() {
                Ok(event) => event,
                Err(error) => return is_whole && error == Errno::AGAIN,
            };
            is_whole &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
            let (watch, name) = (event.wd() as u32, event.file_name().and_then(|name| name.to_str().ok()));
            for reader in self.watches.get(&watch).into_iter().flatten() {
                let waiting = self.waiting.entry(*reader).or_default();
                waiting.take_if(|changes| changes.len() >= MOST_WAITING);
                if let Some(changes) = waiting {
                    changes.insert((watch, name.unwrap_or_default().into()));
                }
            }
        }
        false
    }
}
