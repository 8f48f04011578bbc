//! What rmcp reads from and writes to. It decides when the next request is taken.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use drawknife::printable;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ErrorData, GetExtensions, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use tokio::sync::{mpsc, watch};

use super::lines::Lines;
use super::load::{self, Load, Share};
use super::message::{self, Decoded};
use super::stdio::{Input, Output};

/// No request is read while the one before it still holds this among its extensions.
///
/// rmcp gives each request a task of its own, so this is what keeps calls in the order they arrived.
#[derive(Clone)]
pub struct Turn {
    _share: Arc<Share>,
}

pub struct Transport {
    lines: Lines,
    replies: mpsc::UnboundedSender<(String, Share)>,
    load: Load,
    unanswered: HashSet<RequestId>,
    end_input: watch::Sender<bool>,
    at_terminal: bool,
}

/// The transport, and the task that writes its replies until it is dropped.
pub fn open(load: Load, end_input: watch::Sender<bool>) -> (Transport, impl Future<Output = io::Result<()>>) {
    let (replies, mut unsent) = mpsc::unbounded_channel::<(String, Share)>();
    let writer = async move {
        let output = Output::open();
        while let Some((line, _share)) = unsent.recv().await {
            output.write(line.as_bytes()).await?;
        }
        Ok(())
    };
    let (lines, at_terminal) = (Lines::new(Input::open()), io::stdout().is_terminal());
    (Transport { lines, replies, load, unanswered: HashSet::new(), end_input, at_terminal }, writer)
}

impl Transport {
    /// Notes which requests are open, and gives the message back unless it was refused.
    fn admit(&mut self, mut message: ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
        match &mut message {
            JsonRpcMessage::Request(request) => {
                // rmcp would answer one of the two, and cancel the other in silence.
                if !self.unanswered.insert(request.id.clone()) {
                    let error = ErrorData::invalid_request("this id is in use; give each request its own", None);
                    self.refuse(error, Some(request.id.clone()));
                    return None;
                }
                request.request.extensions_mut().insert(Turn { _share: Arc::new(self.load.add(load::FULL)) });
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
        Some(message)
    }

    fn refuse(&self, error: ErrorData, id: Option<RequestId>) {
        // If the writer has gone, the session is about to end.
        let _ = self.queue(&JsonRpcMessage::error(error, id));
    }

    fn queue(&self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        let mut line = serde_json::to_string(message)?;
        if self.at_terminal {
            line = printable(&line);
        }
        line.push('\n');
        let share = self.load.add(line.capacity());
        self.replies.send((line, share)).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl rmcp::transport::Transport<RoleServer> for Transport {
    type Error = io::Error;

    /// rmcp drops this future whenever it has something else to do, so all state is in `self`.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            self.load.down_to(load::FULL - 1).await;
            let Some(line) = self.lines.next().await else { break };
            match message::decode(line) {
                Decoded::Message(message) => {
                    if let Some(message) = self.admit(*message) {
                        return Some(message);
                    }
                }
                Decoded::Refused(error, id) => self.refuse(error, id),
                Decoded::Ignored => {}
            }
        }
        // Once it knows of the end, rmcp waits only five seconds for replies.
        self.end_input.send_replace(true);
        self.load.down_to(0).await;
        None
    }

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        if let Some(id) = answered {
            self.unanswered.remove(id);
        }
        std::future::ready(self.queue(&message))
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
