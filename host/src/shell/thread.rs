//! A thread that is started before its work is known, so that the lack of one is a clean refusal.

use std::sync::mpsc;

use crate::call::{Cancel, Responder};
use crate::{Reply, contained};

pub struct Thread(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl Thread {
    pub fn new() -> std::io::Result<Thread> {
        let (sender, work) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        std::thread::Builder::new().name("shell".into()).spawn(move || work.recv().map(|work| work()))?;
        Ok(Thread(sender))
    }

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
