//! Wakes a thread that waits on descriptors.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::time::Duration;

use rustix::event::{PollFd, Timespec};

pub struct Bell(PipeWriter);

/// Readable after a ring, and once the bell is dropped.
pub struct Ear(pub PipeReader);

pub fn bell() -> io::Result<(Bell, Ear)> {
    let (ear, bell) = io::pipe()?;
    rustix::io::ioctl_fionbio(&bell, true)?;
    Ok((Bell(bell), Ear(ear)))
}

impl Bell {
    pub fn ring(&self) {
        // A full pipe has been rung enough.
        let _ = (&self.0).write(&[0]);
    }
}

impl Ear {
    /// Takes the rings so far, once it is readable. False if the bell is gone.
    pub fn listen(&self) -> bool {
        !matches!((&self.0).read(&mut [0; 256]), Ok(0))
    }
}

/// Waits until one of the descriptors is ready, for `time` at most. It may return sooner.
pub fn poll(descriptors: &mut [PollFd], time: Option<Duration>) {
    // Some systems refuse a long wait.
    let time = time.and_then(|time| Timespec::try_from(time.min(Duration::from_secs(3600))).ok());
    let _ = rustix::event::poll(descriptors, time.as_ref());
}
