//! A pseudo-terminal, and the input that waits to be typed into it.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionbio, ioctl_fionread};
use rustix::termios::{InputModes, LocalModes, OptionalActions, tcgetattr, tcsetattr};

use crate::shell::refusal::Refusal;

/// Columns and rows.
pub const SIZE: (u16, u16) = (160, 48);
/// While the system edits lines for a program, it silently drops what passes this.
const MAX_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };
/// Input that has not moved for this long is not being read.
const STALL: Duration = Duration::from_secs(1);

pub struct Terminal {
    master: OwnedFd,
    slave: OwnedFd,
    waiting: VecDeque<u8>,
    /// When the terminal last took input, or the wait for it began.
    moved: Instant,
}

impl Terminal {
    pub fn open() -> io::Result<Terminal> {
        let mut size = libc::winsize { ws_col: SIZE.0, ws_row: SIZE.1, ws_xpixel: 0, ws_ypixel: 0 };
        let (mut master, mut slave) = (0, 0);
        // SAFETY: the name and the settings may be null, and on success both descriptors are new.
        let (master, slave) = unsafe {
            if libc::openpty(&mut master, &mut slave, null_mut(), null_mut(), &raw mut size) != 0 {
                return Err(io::Error::last_os_error());
            }
            (OwnedFd::from_raw_fd(master), OwnedFd::from_raw_fd(slave))
        };
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        fcntl_setfd(&slave, FdFlags::CLOEXEC)?;
        ioctl_fionbio(&master, true)?;
        let mut settings = tcgetattr(&slave)?;
        // Backspace takes a whole character, and Ctrl-S does not freeze the output.
        settings.input_modes = (settings.input_modes | InputModes::IUTF8) - InputModes::IXON;
        tcsetattr(&slave, OptionalActions::Now, &settings)?;
        Ok(Terminal { master, slave, waiting: VecDeque::new(), moved: Instant::now() })
    }

    /// The command's end.
    pub fn device(&self) -> BorrowedFd<'_> {
        self.slave.as_fd()
    }

    /// Gives the command's output, and is writable when [`Terminal::flush`] can go on.
    pub fn output(&self) -> io::Result<OwnedFd> {
        self.master.try_clone()
    }

    /// Types as much as the terminal takes now, and keeps the rest.
    pub fn type_in(&mut self, input: &str) -> Result<(), Refusal> {
        // The Enter key sends CR, and a program that reads single keys takes nothing else for it.
        let keys = input.replace("\r\n", "\r").replace('\n', "\r");
        if !self.reads_keys() && keys.split('\r').any(|line| line.len() > MAX_LINE) {
            return Err(Refusal::LongLine(MAX_LINE));
        }
        self.waiting.extend(keys.as_bytes());
        self.moved = Instant::now();
        self.flush();
        Ok(())
    }

    pub fn is_typing(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn flush(&mut self) {
        while let (keys @ [_, ..], _) = self.waiting.as_slices() {
            let Ok(written @ 1..) = rustix::io::write(&self.master, keys) else { return };
            self.waiting.drain(..written);
            self.moved = Instant::now();
        }
    }

    /// Drops input that is not being read, and says how many bytes that was.
    pub fn drop_stalled(&mut self) -> usize {
        if self.moved.elapsed() >= STALL { std::mem::take(&mut self.waiting).len() } else { 0 }
    }

    /// Whether typed input still lies before the program.
    pub fn has_unread(&self) -> bool {
        self.is_typing() || ioctl_fionread(&self.slave).is_ok_and(|bytes| bytes > 0)
    }

    /// Whether the program takes each key as it comes, as line editors and menus do.
    pub fn reads_keys(&self) -> bool {
        tcgetattr(&self.slave).is_ok_and(|settings| !settings.local_modes.contains(LocalModes::ICANON))
    }
}
