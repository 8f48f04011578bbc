//! Spreads a search over several instances. The guest splits the work and merges the results;
//! this only keeps the pieces in order. `wit/agent.wit` has the protocol.

mod index;
mod pieces;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex};
use std::time::Instant;

use wasmtime::{Result, Trap};

use self::index::Index;
use self::pieces::{Pieces, Place};
use crate::call::{Cancel, Responder};
use crate::sandbox::{self, Bound, Instance, Piece, Sandbox, Venue};
use crate::{Reply, contained, lock};

/// An instance that has grown past this is not kept, since only dropping it gives its memory back.
const MOST_IDLE_BYTES: usize = 16 << 20;

static THREADS: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, |n| n.get().min(8)));

/// The searches of one conversation, and the instances kept for them.
pub struct Searches {
    sandbox: Sandbox,
    /// Shared by all of their instances.
    memory: Bound,
    idle: Mutex<Vec<Instance>>,
    /// Held for a step that needs much memory.
    alone: Mutex<()>,
    index: Option<Arc<Index>>,
    closed: AtomicBool,
}

struct Search {
    name: String,
    arguments: String,
    deadline: Option<Instant>,
    /// Set when the reply is settled, to stop the helpers.
    over: Cancel,
    pieces: Mutex<Pieces>,
    changed: Condvar,
}

impl Searches {
    pub fn new(sandbox: Sandbox) -> Arc<Searches> {
        Arc::new(Searches {
            memory: Bound::new(sandbox.max_memory_bytes),
            idle: Mutex::default(),
            alone: Mutex::default(),
            index: sandbox.has_index.then(|| Index::start(sandbox.clone())).flatten(),
            closed: AtomicBool::new(false),
            sandbox,
        })
    }

    pub fn start(self: &Arc<Self>, name: String, arguments: String, responder: Responder) {
        let (searches, searching) = (Arc::clone(self), self.index.as_ref().map(Index::searching));
        sandbox::spawn(move || {
            let _searching = searching;
            let (deadline, over) = (searches.sandbox.deadline(), Cancel::default());
            let search =
                Arc::new(Search { name, arguments, deadline, over, pieces: Mutex::default(), changed: Condvar::new() });
            let cancelled = Arc::clone(&search);
            responder.cancel.then(move || cancelled.end());
            let reply = searches.with_instance(|instance| searches.lead(&search, instance));
            let stopped = search.over.is_set() || searches.closed.load(Ordering::Relaxed);
            search.end();
            responder.send(reply.unwrap_or_else(|error| {
                if stopped { Reply::error("[the search was cancelled]") } else { searches.sandbox.failure(&error) }
            }));
        });
    }

    /// Ends the searches that still run, at their next step.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        self.index.iter().for_each(|index| index.close());
    }

    fn new_instance(&self) -> Result<Instance> {
        Ok(self.sandbox.start_within(&self.memory)?.0)
    }

    fn with_instance<T>(&self, work: impl FnOnce(&mut Instance) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut instance = idle.map_or_else(|| self.new_instance(), Ok)?;
        let value = contained(|| work(&mut instance))?;
        let mut idle = lock(&self.idle);
        if idle.len() < *THREADS && instance.memory_bytes() <= MOST_IDLE_BYTES {
            idle.push(instance);
        }
        Ok(value)
    }

    /// Scans like a helper, and also merges.
    fn lead(self: &Arc<Self>, search: &Arc<Search>, instance: &mut Instance) -> Result<Reply> {
        match search.begin(instance)? {
            Ok(first) => self.step(search, instance, Place::new(), &first)?,
            Err(refusal) => return Ok(Reply::error(refusal)),
        }
        let mut helpers = 0;
        loop {
            let mut pieces = lock(&search.pieces);
            let late = search.deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if late || search.over.is_set() || self.closed.load(Ordering::Relaxed) {
                return Err(Trap::Interrupt.into());
            } else if let Some(failure) = pieces.failure.take() {
                return Err(failure);
            } else if pieces.are_merged() {
                break;
            } else if let Some(findings) = pieces.next_findings() {
                drop(pieces);
                search.changed.notify_all();
                if !search.run(instance, |guest, store| guest.drawknife_tools_search().call_add(store, &findings))? {
                    break;
                }
            } else if let Some((place, piece)) = pieces.next_piece() {
                while helpers < pieces.unstarted().min(*THREADS - 1) {
                    helpers += 1;
                    self.spawn_helper(search);
                }
                drop(pieces);
                self.step(search, instance, place, &piece)?;
            } else {
                drop(search.changed.wait(pieces));
            }
        }
        Ok(search.run(instance, |guest, store| guest.drawknife_tools_search().call_finish(store))?.into())
    }

    fn spawn_helper(self: &Arc<Self>, search: &Arc<Search>) {
        let (searches, search) = (Arc::clone(self), Arc::clone(search));
        sandbox::spawn(move || {
            if let Err(failure) = searches.with_instance(|instance| searches.help(&search, instance)) {
                lock(&search.pieces).failure = Some(failure);
                search.changed.notify_all();
            }
        });
    }

    fn help(&self, search: &Search, instance: &mut Instance) -> Result<()> {
        if search.over.is_set() || search.begin(instance)?.is_err() {
            return Ok(());
        }
        loop {
            let mut pieces = lock(&search.pieces);
            if search.over.is_set() {
                return Ok(());
            } else if let Some((place, piece)) = pieces.next_piece() {
                drop(pieces);
                self.step(search, instance, place, &piece)?;
            } else {
                drop(search.changed.wait(pieces));
            }
        }
    }

    fn step(&self, search: &Search, instance: &mut Instance, place: Place, piece: &Piece) -> Result<()> {
        let index = self.index.as_ref().filter(|_| piece.venue == Venue::Index);
        let (findings, rest) = match index.and_then(|index| index.narrow(&search.name, &search.arguments, piece)) {
            Some(rest) => (None, rest),
            None if piece.venue == Venue::Alone => {
                let (_turn, mut own) = (lock(&self.alone), self.new_instance()?);
                search.begin(&mut own)?.map_err(wasmtime::Error::msg)?;
                search.scan(&mut own, piece)?
            }
            None => search.scan(instance, piece)?,
        };
        lock(&search.pieces).settle(place, findings, rest);
        search.changed.notify_all();
        Ok(())
    }
}

impl Search {
    fn begin(&self, instance: &mut Instance) -> Result<Result<Piece, String>> {
        self.run(instance, |guest, store| guest.drawknife_tools_search().call_begin(store, &self.name, &self.arguments))
    }

    fn scan(&self, instance: &mut Instance, piece: &Piece) -> Result<(Option<Vec<u8>>, Vec<Piece>)> {
        let (findings, rest) =
            self.run(instance, |guest, store| guest.drawknife_tools_search().call_scan(store, &piece.work))?;
        Ok((Some(findings), rest))
    }

    fn run<T>(
        &self,
        instance: &mut Instance,
        call: impl FnOnce(&sandbox::Hosted, &mut wasmtime::Store<sandbox::State>) -> Result<T>,
    ) -> Result<T> {
        instance.run(self.deadline, &self.over, call)
    }

    fn end(&self) {
        // Under the lock, so that no thread looks, misses it and then waits.
        let _pieces = lock(&self.pieces);
        self.over.set();
        self.changed.notify_all();
    }
}
