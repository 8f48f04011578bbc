//! Threads that are taken before their work is known, so that the lack of one is a clean refusal.

use std::sync::{Arc, Mutex, mpsc};

use crate::call::{Cancel, Responder};
use crate::{Reply, contained, lock};

/// Enough for one command and its reply.
const MAX_IDLE: usize = 2;

/// The idle threads, which end when this is dropped.
#[derive(Default)]
pub struct Threads(Arc<Mutex<Vec<Thread>>>);

pub struct Thread(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl Threads {
    pub fn take(&self) -> std::io::Result<Thread> {
        if let Some(thread) = lock(&self.0).pop() {
            return Ok(thread);
        }
        let (pool, (sender, mut receiver)) = (Arc::downgrade(&self.0), mpsc::channel::<Box<dyn FnOnce() + Send>>());
        std::thread::Builder::new().name("shell".into()).spawn(move || {
            while let Ok(work) = receiver.recv() {
                work();
                let Some(pool) = pool.upgrade() else { return };
                let (mut idle, sender);
                (idle, (sender, receiver)) = (lock(&pool), mpsc::channel());
                if idle.len() < MAX_IDLE {
                    idle.push(Thread(sender));
                }
            }
        })?;
        Ok(Thread(sender))
    }
}

impl Thread {
    pub fn run(self, work: impl FnOnce() + Send + 'static) {
        // The receiver waits for exactly this.
        let _ = self.0.send(Box::new(work));
    }

    /// Replies with what `work` gives. If it panics, only this call fails.
    pub fn answer(self, responder: Responder, work: impl FnOnce(&Cancel) -> Reply + Send + 'static) {
        self.run(move || {
            let reply = contained(|| Ok(work(&responder.cancel)));
            responder.send(reply.unwrap_or_else(|error| Reply::error(format!("[the call failed: {error}]"))));
        });
    }
}
