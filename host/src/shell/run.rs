//! The record of one command, shared by the thread that watches it and the calls that ask about it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Instant;

use super::bell::Bell;
use super::end::End;
use super::output::Output;
use super::process::Family;
use super::process::terminal::{self, Terminal};
use super::refusal::Refusal;
use crate::confine::Permit;
use crate::lock;

pub struct Run {
    /// The start of the command, on one line.
    pub title: String,
    pub started: Instant,
    pub family: Family,
    pub permit: Arc<Permit>,
    state: Mutex<State>,
    /// Both are notified at the end, and the second at any output too.
    ended: Condvar,
    printed: Condvar,
}

pub struct State {
    pub output: Output,
    /// When output last came.
    pub printed: Instant,
    /// Absent while the shell runs.
    pub end: Option<End>,
    /// What was done or found at the end, until a reply has told of it.
    pub notes: Vec<String>,
    /// Whether a reply has told of the end.
    pub reported: bool,
    /// When it ended or was last looked at.
    pub touched: Instant,
    /// Why the command was first asked to stop.
    pub stopped: Option<End>,
    /// These two go when the shell ends. The bell tells the watcher of a stop, or of input.
    pub terminal: Option<Terminal>,
    bell: Option<Bell>,
}

impl State {
    pub fn new(line_width: usize, terminal: Option<Terminal>, bell: Bell) -> State {
        let (output, now) = (Output::new(line_width, terminal.as_ref().map(|_| terminal::SIZE)), Instant::now());
        let (bell, notes) = (Some(bell), Vec::new());
        State { output, printed: now, end: None, notes, reported: false, touched: now, stopped: None, terminal, bell }
    }
}

impl Run {
    pub fn new(command: &str, family: Family, permit: Arc<Permit>, state: State) -> Arc<Run> {
        let start = &command[..command.floor_char_boundary(100)];
        let title = start.replace(char::is_control, " ") + if start == command { "" } else { "..." };
        let (ended, printed) = Default::default();
        Arc::new(Run { title, started: Instant::now(), family, permit, state: Mutex::new(state), ended, printed })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn append(&self, stream: usize, bytes: &[u8]) {
        let mut state = self.state();
        state.output.append(stream, bytes);
        state.printed = Instant::now();
        self.printed.notify_all();
    }

    /// Asks for a running command and its children to be ended, and returns at once.
    pub fn stop(&self, reason: End) {
        let mut state = self.state();
        state.stopped.get_or_insert(reason);
        state.bell.iter().for_each(Bell::ring);
    }

    /// Types into the command's terminal, without waiting for it to read. Without a terminal, only Ctrl-C works.
    pub fn type_in(&self, id: u64, input: &str) -> Result<(), Refusal> {
        let state = &mut *self.state();
        match (state.end, &mut state.terminal) {
            (Some(end), _) => return Err(Refusal::Ended(id, end)),
            (None, Some(terminal)) => terminal.type_in(input)?,
            (None, None) if input == "\x03" => self.family.interrupt(),
            (None, None) => return Err(Refusal::NoTerminal(id)),
        }
        state.bell.iter().for_each(Bell::ring);
        Ok(())
    }

    pub fn set_end(&self, end: End, notes: Vec<String>) {
        let mut state = self.state();
        (state.end, state.notes, state.touched) = (Some(end), notes, Instant::now());
        (state.terminal, state.bell) = (None, None);
        drop(state);
        self.wake();
    }

    /// Ends every [`Run::sleep`].
    pub fn wake(&self) {
        // After the lock, or a waiter that has just looked would sleep through this.
        drop(self.state());
        self.ended.notify_all();
        self.printed.notify_all();
    }

    /// Lets go of the state until the end, the deadline or, if asked, more output. It may return sooner.
    pub fn sleep(&self, state: MutexGuard<State>, deadline: Option<Instant>, for_output: bool) {
        let signal = if for_output { &self.printed } else { &self.ended };
        match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
            Some(time) => drop(signal.wait_timeout(state, time)),
            None => drop(signal.wait(state)),
        }
    }
}
