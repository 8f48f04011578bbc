//! Starts commands, and ends them with every process that they started.
//!
//! Each command has a number, its mark, which its descendants carry too. So nothing has to follow the children that
//! it leaves behind: they are looked for only when they must end.

mod spawn;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
pub mod terminal;
mod watchdog;

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitIdOptions, WaitIdStatus, kill_process_group};

use super::refusal::Refusal;
use crate::lock;
pub use spawn::{Plan, c_string, variable};
pub use system::nameless_file;
use watchdog::Watchdog;

/// The time between TERM and KILL, and then until we give up on a process that cannot be killed.
const GRACE: Duration = Duration::from_secs(1);
/// How many marks share a prefix.
const MARKS: u64 = 1_000_000_000;

/// The processes of one conversation.
pub struct Processes {
    /// Ten random digits, which set these marks apart from those of other conversations.
    prefix: u64,
    roll: Mutex<Roll>,
}

struct Roll {
    started: u64,
    leaders: Vec<Leader>,
    table: system::Table,
    watchdog: Option<Watchdog>,
}

/// A shell that is not yet reaped. Until it is, no stranger can get its id, so its group is safe to signal.
struct Leader {
    mark: u64,
    pid: Pid,
    released: bool,
}

/// One command's processes.
#[derive(Clone)]
pub struct Family {
    processes: Arc<Processes>,
    mark: u64,
}

/// A command's shell. Dropping it kills the shell if that still runs, and reaps it.
pub struct Child {
    pub family: Family,
    pid: Pid,
}

impl Processes {
    pub fn new() -> std::io::Result<Arc<Processes>> {
        spawn::keep_exit_statuses();
        let roll = Roll { started: 0, leaders: Vec::new(), table: system::Table::open()?, watchdog: None };
        let prefix = MARKS + RandomState::new().hash_one(std::process::id()) % (8 * MARKS);
        Ok(Arc::new(Processes { prefix, roll: Mutex::new(roll) }))
    }

    /// Also gives a descriptor that becomes readable when the shell exits.
    pub fn start(self: &Arc<Self>, plan: &Plan) -> Result<(Child, OwnedFd), Refusal> {
        let mut roll = lock(&self.roll);
        if !roll.watchdog.as_ref().is_some_and(Watchdog::is_running) {
            roll.watchdog = Some(Watchdog::start(self.prefix)?);
        }
        roll.started += 1;
        let mark = self.prefix * MARKS + roll.started % MARKS;
        let pid = spawn::spawn(plan, Some(mark))?;
        roll.leaders.push(Leader { mark, pid, released: false });
        roll.update();
        drop(roll);
        let child = Child { family: Family { processes: self.clone(), mark }, pid };
        Ok((child, spawn::exit_notice(pid)?))
    }

    /// Ends every process, and then the watchdog. False if none was running.
    pub fn close(&self) -> bool {
        let (first, is_open) = (self.prefix * MARKS, lock(&self.roll).watchdog.is_some());
        let found = is_open && self.end(first..=first + (MARKS - 1), std::thread::sleep);
        let mut roll = lock(&self.roll);
        roll.watchdog = None;
        roll.update();
        found
    }

    fn end(&self, marks: RangeInclusive<u64>, mut pause: impl FnMut(Duration)) -> bool {
        let send = |signal| lock(&self.roll).send(&marks, signal);
        let found = send(Some(Signal::TERM));
        if found {
            // A stopped process cannot act on TERM.
            send(Some(Signal::CONT));
        }
        // Nothing announces the end of a grandchild, so we look: soon at first, then less often.
        let (began, mut time) = (Instant::now(), Duration::from_millis(1));
        loop {
            let signal = (began.elapsed() >= GRACE).then_some(Signal::KILL);
            // Twice, because a process that forks and exits during one search hides its child from it.
            if !(send(signal) || send(signal)) || began.elapsed() >= 2 * GRACE {
                return found;
            }
            pause(time);
            time = (time * 2).min(GRACE / 20);
        }
    }
}

impl Roll {
    /// Signals the processes that have these marks, and says whether any was running.
    fn send(&mut self, marks: &RangeInclusive<u64>, signal: Option<Signal>) -> bool {
        let leaders: Vec<_> = self.leaders.iter().filter(|it| marks.contains(&it.mark)).map(|it| it.pid).collect();
        let found = leaders.iter().copied().any(spawn::is_running) | self.table.sweep(marks, &leaders, signal);
        if let Some(signal) = signal {
            leaders.iter().for_each(|&leader| _ = kill_process_group(leader, signal));
        }
        found
    }

    /// Reaps the shells that are no longer needed, and tells the watchdog of the rest.
    fn update(&mut self) {
        let reap = |pid| !matches!(spawn::wait(pid, WaitIdOptions::NOHANG), Ok(None));
        self.leaders.retain(|leader| !(leader.released && !system::needs_leader(leader.pid) && reap(leader.pid)));
        self.watchdog.iter().for_each(|watchdog| watchdog.guard(self.leaders.iter().map(|leader| leader.pid)));
    }
}

impl Family {
    /// Sends TERM, then KILL, and calls `pause` to pass the time until all have gone. False if none was running.
    pub fn end(&self, pause: impl FnMut(Duration)) -> bool {
        self.processes.end(self.mark..=self.mark, pause)
    }

    /// Does what Ctrl-C would on a terminal.
    pub fn interrupt(&self) {
        let roll = lock(&self.processes.roll);
        let _ = roll.leaders.iter().find(|it| it.mark == self.mark).map(|it| kill_process_group(it.pid, Signal::INT));
    }
}

impl Child {
    pub fn is_running(&self) -> bool {
        spawn::is_running(self.pid)
    }

    /// Ends a shell that has started nothing.
    pub fn kill(self) {
        spawn::kill(self.pid);
    }

    /// How the shell ended. Absent if it runs, or if something else in this process collected the status.
    pub fn status(&self) -> Option<WaitIdStatus> {
        spawn::wait(self.pid, WaitIdOptions::NOWAIT | WaitIdOptions::NOHANG).ok().flatten()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let Family { processes, mark } = &self.family;
        let mut roll = lock(&processes.roll);
        if self.is_running() {
            roll.send(&(*mark..=*mark), Some(Signal::KILL));
        }
        roll.leaders.iter_mut().for_each(|leader| leader.released |= leader.mark == *mark);
        roll.update();
    }
}
