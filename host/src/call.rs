//! The two ends of a call in flight.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll};

use tokio::sync::oneshot;

use crate::{Reply, lock};

/// A call that has been queued. Await it on any executor, or [`wait`](Call::wait) for it.
///
/// Dropping it does not stop the call; [`cancel`](Call::cancel) does.
#[derive(Debug)]
pub struct Call {
    reply: oneshot::Receiver<Reply>,
    cancel: Cancel,
}

impl Call {
    pub(crate) fn new() -> (Call, Responder) {
        let (sender, reply) = oneshot::channel();
        let cancel = Cancel::default();
        (Call { reply, cancel: cancel.clone() }, Responder { sender, cancel, notice: None })
    }

    /// Blocks until the reply arrives.
    pub fn wait(self) -> Reply {
        pollster::block_on(self)
    }

    /// Drops the call if it has not begun, and ends it if it is a command or a search.
    ///
    /// A change is dropped unless it has begun to replace files. The reply says what happened.
    pub fn cancel(&self) {
        self.cancel.set();
    }
}

impl Future for Call {
    type Output = Reply;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Reply> {
        // Only a panic drops a responder unused.
        let lost = |_| Reply::error("[drawknife met a bug in this call; check what it did, or ask in another way]");
        Pin::new(&mut self.reply).poll(context).map(|reply| reply.unwrap_or_else(lost))
    }
}

/// Where the reply to a call goes.
pub(crate) struct Responder {
    sender: oneshot::Sender<Reply>,
    pub cancel: Cancel,
    /// What happened before the call, which leads its reply.
    pub notice: Option<String>,
}

impl Responder {
    pub fn send(self, mut reply: Reply) {
        if let Some(notice) = self.notice {
            reply.text.insert_str(0, &(notice + "\n"));
        }
        // The caller may have stopped listening.
        let _ = self.sender.send(reply);
    }
}

/// Whether the caller still wants a call.
#[derive(Clone, Default)]
pub(crate) struct Cancel(Arc<Mutex<State>>);

enum State {
    Live(Option<Box<dyn FnOnce() + Send>>),
    Cancelled,
}

impl Default for State {
    fn default() -> State {
        State::Live(None)
    }
}

impl Cancel {
    pub fn set(&self) {
        let earlier = std::mem::replace(&mut *self.state(), State::Cancelled);
        if let State::Live(Some(stop)) = earlier {
            stop();
        }
    }

    pub fn is_set(&self) -> bool {
        matches!(*self.state(), State::Cancelled)
    }

    /// Runs `stop` when the call is cancelled, or now if it has been. Replaces an earlier `stop`.
    pub fn then(&self, stop: impl FnOnce() + Send + 'static) {
        if let State::Live(slot) = &mut *self.state() {
            *slot = Some(Box::new(stop));
            return;
        }
        stop();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

impl std::fmt::Debug for Cancel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cancel").field(&self.is_set()).finish()
    }
}
