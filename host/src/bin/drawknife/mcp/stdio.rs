//! Stdin and stdout on the runtime's own thread, whether they are pipes, sockets, files or terminals.
//!
//! tokio's own pass every read and write to another thread: a read of 20 KB takes 0.25 ms with them, and 0.20 with these.

use std::io;
use std::os::fd::BorrowedFd;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use rustix::io::Errno;
use rustix::stdio::{stdin, stdout};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

/// Stdin. Its flags are left alone, since other processes may share it.
pub struct Input {
    /// Absent for what cannot be watched, such as a file, which is always ready.
    watch: Option<AsyncFd<BorrowedFd<'static>>>,
}

impl Input {
    pub fn open() -> Input {
        Input { watch: watch(stdin(), Interest::READABLE).ok() }
    }

    /// Reads into the spare room of `buffer`, giving 0 at the end. Nothing is lost if it is dropped midway.
    pub async fn read(&self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        // Input that never pauses must not keep replies and signals waiting.
        tokio::task::coop::consume_budget().await;
        loop {
            if let Some(watch) = &self.watch
                && !is_readable()
            {
                watch.readable().await?.clear_ready();
                continue;
            }
            match rustix::io::read(stdin(), spare_capacity(buffer)) {
                Err(Errno::INTR | Errno::AGAIN) => {}
                read => return Ok(read?),
            }
        }
    }
}

fn is_readable() -> bool {
    let mut input = [PollFd::from_borrowed_fd(stdin(), PollFlags::IN)];
    let at_once = Timespec { tv_sec: 0, tv_nsec: 0 };
    rustix::io::retry_on_intr(|| poll(&mut input, Some(&at_once))) != Ok(0)
}

/// Stdout. A pipe or a socket is non-blocking while this lives, so that a client that is slow to read
/// can still cancel a call or end the server. A terminal belongs to the shell too, and is left alone.
pub struct Output {
    flags_before: Option<OFlags>,
}

impl Output {
    pub fn open() -> Output {
        let kind = fstat(stdout()).map(|status| FileType::from_raw_mode(status.st_mode));
        let flags = fcntl_getfl(stdout()).ok().filter(|_| matches!(kind, Ok(FileType::Fifo | FileType::Socket)));
        Output { flags_before: flags.filter(|flags| fcntl_setfl(stdout(), *flags | OFlags::NONBLOCK).is_ok()) }
    }

    pub async fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            match rustix::io::write(stdout(), bytes) {
                Ok(written) => bytes = &bytes[written..],
                // Watched only now, or the client's every read could wake us.
                Err(Errno::AGAIN) => watch(stdout(), Interest::WRITABLE)?.writable().await?.retain_ready(),
                Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some(flags) = self.flags_before {
            let _ = fcntl_setfl(stdout(), flags);
        }
    }
}

fn watch(stream: BorrowedFd<'static>, interest: Interest) -> io::Result<AsyncFd<BorrowedFd<'static>>> {
    // SAFETY: a descriptor that is borrowed for ever stays open.
    Ok(unsafe { AsyncFd::register_with_interest(stream, interest) }?)
}
