//! Spreads a search over several instances. The guest splits the work and merges the results;
//! this only keeps the pieces in order. `wit/agent.wit` has the protocol.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex};
use std::time::Instant;

use wasmtime::{Result, Trap};

use crate::call::{Cancel, Responder};
use crate::sandbox::{self, Instance, Sandbox};
use crate::{Reply, contained, lock};

/// How far helpers may run ahead of a slow piece, in bytes of findings.
const MAX_WAITING: usize = 4 << 20;

static THREADS: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, |n| n.get().min(8)));

/// The searches of one conversation, and the instances kept for them.
pub struct Searches {
    sandbox: Sandbox,
    idle: Mutex<Vec<Instance>>,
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

/// A piece's place in the order: its parent's place, then its own number.
type Place = Vec<usize>;

#[derive(Default)]
struct Pieces {
    unstarted: BTreeMap<Place, Vec<u8>>,
    /// Every piece not yet merged, with its findings once it has been scanned.
    unmerged: BTreeMap<Place, Option<Vec<u8>>>,
    waiting_bytes: usize,
    failure: Option<wasmtime::Error>,
}

impl Searches {
    pub fn new(sandbox: Sandbox) -> Arc<Searches> {
        Arc::new(Searches { sandbox, idle: Mutex::default(), closed: AtomicBool::new(false) })
    }

    pub fn start(self: &Arc<Self>, name: String, arguments: String, responder: Responder) {
        let searches = Arc::clone(self);
        sandbox::spawn(move || {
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
    }

    fn with_instance<T>(&self, work: impl FnOnce(&mut Instance) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let mut instance = idle.map_or_else(|| self.sandbox.start().map(|started| started.0), Ok)?;
        let value = contained(|| work(&mut instance))?;
        let mut idle = lock(&self.idle);
        if idle.len() < *THREADS {
            idle.push(instance);
        }
        Ok(value)
    }

    /// Scans like a helper, and also merges.
    fn lead(self: &Arc<Self>, search: &Arc<Search>, instance: &mut Instance) -> Result<Reply> {
        match search.begin(instance)? {
            Ok(first) => search.scan(instance, Place::new(), &first)?,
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
            } else if pieces.unmerged.is_empty() {
                break;
            } else if let Some(findings) = pieces.next_findings() {
                drop(pieces);
                search.changed.notify_all();
                if !search.run(instance, |guest, store| guest.drawknife_tools_search().call_add(store, &findings))? {
                    break;
                }
            } else if let Some((place, piece)) = pieces.next_piece() {
                while helpers < pieces.unstarted.len().min(*THREADS - 1) {
                    helpers += 1;
                    self.spawn_helper(search);
                }
                drop(pieces);
                search.scan(instance, place, &piece)?;
            } else {
                drop(search.changed.wait(pieces));
            }
        }
        Ok(search.run(instance, |guest, store| guest.drawknife_tools_search().call_finish(store))?.into())
    }

    fn spawn_helper(self: &Arc<Self>, search: &Arc<Search>) {
        let (searches, search) = (Arc::clone(self), Arc::clone(search));
        sandbox::spawn(move || {
            if let Err(failure) = searches.with_instance(|instance| search.help(instance)) {
                lock(&search.pieces).failure = Some(failure);
                search.changed.notify_all();
            }
        });
    }
}

impl Search {
    fn help(&self, instance: &mut Instance) -> Result<()> {
        if self.over.is_set() || self.begin(instance)?.is_err() {
            return Ok(());
        }
        loop {
            let mut pieces = lock(&self.pieces);
            if self.over.is_set() {
                return Ok(());
            } else if let Some((place, piece)) = pieces.next_piece() {
                drop(pieces);
                self.scan(instance, place, &piece)?;
            } else {
                drop(self.changed.wait(pieces));
            }
        }
    }

    fn begin(&self, instance: &mut Instance) -> Result<Result<Vec<u8>, String>> {
        self.run(instance, |guest, store| guest.drawknife_tools_search().call_begin(store, &self.name, &self.arguments))
    }

    fn scan(&self, instance: &mut Instance, place: Place, piece: &Vec<u8>) -> Result<()> {
        let (findings, rest) =
            self.run(instance, |guest, store| guest.drawknife_tools_search().call_scan(store, piece))?;
        let mut pieces = lock(&self.pieces);
        for (number, piece) in rest.into_iter().enumerate() {
            let place = [&place[..], &[number]].concat();
            pieces.unmerged.insert(place.clone(), None);
            pieces.unstarted.insert(place, piece);
        }
        pieces.waiting_bytes += findings.len();
        pieces.unmerged.insert(place, Some(findings));
        self.changed.notify_all();
        Ok(())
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

impl Pieces {
    fn next_findings(&mut self) -> Option<Vec<u8>> {
        let findings = self.unmerged.first_entry().filter(|first| first.get().is_some())?.remove()?;
        self.waiting_bytes -= findings.len();
        Some(findings)
    }

    fn next_piece(&mut self) -> Option<(Place, Vec<u8>)> {
        let needed_next = self.unstarted.keys().next() == self.unmerged.keys().next();
        if needed_next || self.waiting_bytes < MAX_WAITING { self.unstarted.pop_first() } else { None }
    }
}
