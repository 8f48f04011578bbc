//! Keeps the instance that holds the index, and gives it time while no search runs.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use wasmtime::{Result, Store};

use crate::call::Cancel;
use crate::lock;
use crate::sandbox::{self, Instance, Piece, Sandbox, index};

/// How often the report of changes is taken in, so that it does not overflow. The index begins at the first of
/// these, or after the first search.
const TICK: Duration = Duration::from_secs(3);
/// The least time between sweeps. They also take at most a thousandth of the time.
const SWEEP: Duration = Duration::from_secs(60);
/// A search that cannot have the index by then scans.
const PATIENCE: Duration = Duration::from_millis(10);

pub struct Index {
    sandbox: Sandbox,
    state: Mutex<State>,
    /// Wakes the thread that tends it.
    wanted: Condvar,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    /// Absent while it is in use.
    instance: Option<Instance>,
    /// False before the first step, and after a trap.
    is_started: bool,
    searches: usize,
    /// Files are read only after a search, so that one which never stops changing costs an idle server nothing.
    may_read: bool,
    is_closed: bool,
}

/// Holds back the background work.
pub struct Searching(Arc<Index>);

impl Index {
    pub fn start(sandbox: Sandbox) -> Option<Arc<Index>> {
        let index =
            Arc::new(Index { sandbox, state: Mutex::default(), wanted: Condvar::new(), returned: Condvar::new() });
        let tended = Arc::clone(&index);
        std::thread::Builder::new().name("drawknife-index".into()).spawn(move || tended.tend()).ok()?;
        Some(index)
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.wanted.notify_one();
    }

    pub fn searching(self: &Arc<Self>) -> Searching {
        lock(&self.state).searches += 1;
        Searching(Arc::clone(self))
    }

    /// The pieces that stand for one, less what the index rules out.
    pub fn narrow(&self, name: &str, arguments: &str, piece: &Piece) -> Option<Vec<Piece>> {
        self.ask(|index, store| index.call_narrow(store, name, arguments, &piece.work))?
    }

    fn tend(&self) {
        let (mut next_sweep, mut is_first) = (Instant::now() + SWEEP, true);
        loop {
            let is_not_wanted = |state: &mut State| !state.is_closed && (state.searches > 0 || !state.may_read);
            let waited = self.wanted.wait_timeout_while(lock(&self.state), TICK, is_not_wanted);
            let (mut state, tick) = waited.unwrap_or_else(PoisonError::into_inner);
            if state.is_closed {
                return;
            } else if state.searches > 0 {
                continue;
            }
            let (may_read, is_started) = (std::mem::take(&mut state.may_read) || is_first, state.is_started);
            drop(state);
            if may_read && !is_started {
                self.put_back(self.sandbox.start().ok().map(|started| started.0));
            }
            let began = Instant::now();
            let sweeps = tick.timed_out() && began >= next_sweep;
            if tick.timed_out() {
                self.ask(|index, store| index.call_catch_up(store, sweeps));
            }
            while self.is_free() && self.ask(|index, store| index.call_tend(store, may_read)) == Some(true) {}
            if sweeps {
                next_sweep = Instant::now() + SWEEP.max(1000 * began.elapsed());
            }
            is_first = false;
        }
    }

    fn is_free(&self) -> bool {
        let state = lock(&self.state);
        state.searches == 0 && !state.is_closed
    }

    /// Absent if the instance is busy, or is lost. It holds nothing that a scan cannot find.
    fn ask<T>(&self, call: impl FnOnce(&index::Guest, &mut Store<sandbox::State>) -> Result<T>) -> Option<T> {
        let is_busy = |state: &mut State| state.is_started && state.instance.is_none();
        let mut instance =
            self.returned.wait_timeout_while(lock(&self.state), PATIENCE, is_busy).ok()?.0.instance.take()?;
        let (deadline, never) = (self.sandbox.deadline(), Cancel::default());
        let value = instance.run(deadline, &never, |guest, store| call(guest.drawknife_tools_index(), store)).ok();
        self.put_back(value.is_some().then_some(instance));
        value
    }

    fn put_back(&self, instance: Option<Instance>) {
        let mut state = lock(&self.state);
        (state.is_started, state.instance) = (instance.is_some(), instance);
        self.returned.notify_all();
    }
}

impl Drop for Searching {
    fn drop(&mut self) {
        lock(&self.0.state).searches -= 1;
        // Most searches leave no work, and waking a thread to find that out would delay the reply.
        if self.0.is_free() && self.0.ask(|index, store| index.call_tend(store, true)) != Some(false) {
            lock(&self.0.state).may_read = true;
            self.0.wanted.notify_one();
        }
    }
}
