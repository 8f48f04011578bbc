//! Goes on reading for the children that outlive their shells, so that they neither block nor get SIGPIPE.
//!
//! One thread serves them all, and sleeps while they are silent.

use std::io;
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};
use std::sync::{Weak, mpsc};

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

use super::bell::{Bell, Ear, bell, poll};
use super::run::Run;
use crate::contained;

pub const READ_BYTES: usize = 1 << 16;

/// Where one stream of a command's output comes from.
pub struct Source {
    pub descriptor: OwnedFd,
    pub stream: usize,
    /// Once nobody can ask about the command, its output is thrown away.
    pub run: Weak<Run>,
}

impl Source {
    /// Reads once, when it is ready, and says how much came. Absent at its end.
    pub fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        match rustix::io::read(&self.descriptor, &mut *buffer) {
            Ok(length @ 1..) => {
                self.run.upgrade().inspect(|run| run.append(self.stream, &buffer[..length]));
                Some(length)
            }
            Err(Errno::INTR | Errno::AGAIN) => Some(0),
            _ => None,
        }
    }

    /// Gives the stream to a `cat` that throws it away, and ends with it.
    fn give_away(self) {
        let _ = rustix::io::ioctl_fionbio(&self.descriptor, false);
        let mut sh = Command::new("/bin/sh");
        sh.args(["-c", "exec 3<&0; command -p cat <&3 &"]).env_clear().current_dir("/");
        let _ = sh.stdin(self.descriptor).stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}

/// The thread ends when this is dropped.
pub struct Leftovers {
    sources: mpsc::Sender<Source>,
    bell: Bell,
}

impl Leftovers {
    pub fn start() -> io::Result<Leftovers> {
        let ((bell, ear), (sources, arrivals)) = (bell()?, mpsc::channel());
        std::thread::Builder::new().name("leftovers".into()).spawn(move || serve(&ear, &arrivals))?;
        Ok(Leftovers { sources, bell })
    }

    pub fn adopt(&self, source: Source) {
        let _ = self.sources.send(source);
        self.bell.ring();
    }
}

fn serve(ear: &Ear, arrivals: &mpsc::Receiver<Source>) {
    // The rest of the descriptors are for the tools.
    let most = (getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).saturating_sub(64) / 2).min(2048) as usize;
    let (mut sources, mut buffer) = (Vec::<Source>::new(), vec![0; READ_BYTES]);
    loop {
        let mut polled: Vec<_> = sources.iter().map(|source| PollFd::new(&source.descriptor, PollFlags::IN)).collect();
        polled.push(PollFd::new(&ear.0, PollFlags::IN));
        poll(&mut polled, None);
        let mut ready = polled.iter().map(|it| !it.revents().is_empty()).collect::<Vec<_>>().into_iter();
        sources.retain(|source| {
            ready.next() == Some(false) || matches!(contained(|| Ok(source.read(&mut buffer))), Ok(Some(_)))
        });
        if ready.next() == Some(true) && !ear.listen() {
            return;
        }
        sources.extend(arrivals.try_iter());
        while sources.len() > most {
            let unwanted = sources.iter().position(|source| source.run.strong_count() == 0);
            sources.remove(unwanted.unwrap_or(0)).give_away();
        }
    }
}
