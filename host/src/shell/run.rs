//! The record of one command, shared by the thread that watches it and the calls that ask about it.

use std::io::{self, PipeReader, PipeWriter};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::lock;
use super::output::Output;
use crate::confine::Permit;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exit(i32),
    Signal(i32),
    TimedOut(Duration),
    Cancelled,
    /// By the `job` tool.
    Killed,
    /// With the host.
    Closed,
    /// Something else in this process collected the exit status.
    Unknown,
}

pub struct Run {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct State {
    pub output: Output,
    pub permit: Arc<Permit>,
    /// What the permit had to say when the command ended.
    pub notes: Vec<String>,
    /// Absent while the shell runs.
    pub end: Option<End>,
    /// Whether a reply has told of the end.
    pub reported: bool,
    /// When it ended or was last looked at.
    pub touched: Instant,
    /// Whether the shell's children have ended too.
    pub gone: bool,
    /// Why the command was first asked to stop.
    pub stopped: Option<End>,
    /// Closing this tells the watcher to stop the command.
    leash: Option<PipeWriter>,
}

impl Run {
    /// A new record, and a pipe that closes when the command should stop.
    pub fn new(line_width: usize, permit: Arc<Permit>) -> io::Result<(Arc<Run>, PipeReader)> {
        let (stop, leash) = io::pipe()?;
        let output = Output::new(line_width);
        let (touched, leash) = (Instant::now(), Some(leash));
        let state = State {
            output,
            permit,
            notes: Vec::new(),
            end: None,
            reported: false,
            touched,
            gone: false,
            stopped: None,
            leash,
        };
        Ok((Arc::new(Run { state: Mutex::new(state), changed: Condvar::new() }), stop))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Asks for the command and its children to be ended, and returns at once.
    pub fn stop(&self, reason: End) {
        let mut state = self.state();
        if state.leash.take().is_some() {
            state.stopped = Some(reason);
        }
    }

    pub fn set_end(&self, end: End) {
        let mut state = self.state();
        state.notes = state.permit.finish();
        (state.end, state.touched) = (Some(end), Instant::now());
        self.changed.notify_all();
    }

    pub fn set_gone(&self) {
        let mut state = self.state();
        (state.gone, state.leash) = (true, None);
        self.changed.notify_all();
    }

    /// Makes every `wait` test its condition again.
    pub fn wake(&self) {
        // Under the lock, or a waiter that has just tested it would sleep through this.
        let _state = self.state();
        self.changed.notify_all();
    }

    pub fn wait(&self, deadline: Instant, done: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let time = deadline.saturating_duration_since(Instant::now());
        let waited = self.changed.wait_timeout_while(self.state(), time, |state| !done(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
