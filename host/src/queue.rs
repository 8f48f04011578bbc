//! The thread that takes calls in the order they arrived.
//!
//! It runs file tools itself, on the one instance that remembers what was read. Commands and
//! searches only start here, so they see every earlier change and hold up nothing later.

use std::sync::{Arc, Mutex, mpsc};

use wasmtime::Store;

use crate::call::Responder;
use crate::conversation::Conversation;
use crate::sandbox::agent::{Guest, Kind};
use crate::sandbox::{Instance, Sandbox, State};
use crate::search::Searches;
use crate::shell::{Shell, command};
use crate::{Reply, contained, lock};

pub type Task = Box<dyn FnOnce(&mut Queue) + Send>;

pub struct Queue {
    /// A command's own thread takes it for a moment, when the command ends.
    pub conversation: Arc<Mutex<Conversation>>,
    max_memory_bytes: usize,
    searches: Arc<Searches>,
    /// Absent when no commands may run.
    shell: Option<Shell>,
}

impl Queue {
    pub fn new(sandbox: Sandbox, instance: Instance, shell: Option<Shell>) -> Queue {
        let (searches, max_memory_bytes) = (Searches::new(sandbox.clone()), sandbox.max_memory_bytes);
        Queue {
            conversation: Arc::new(Mutex::new(Conversation::new(sandbox, instance))),
            max_memory_bytes,
            searches,
            shell,
        }
    }

    /// Runs tasks until their sender is dropped, then ends whatever still runs.
    pub fn serve(mut self, tasks: mpsc::Receiver<Task>) {
        for task in tasks {
            // After a panic, the task's caller finds its reply dropped.
            let _ = contained(|| {
                task(&mut self);
                lock(&self.conversation).tidy();
                Ok(())
            });
        }
        self.searches.close();
        if let Some(shell) = self.shell {
            shell.close();
        }
    }

    pub fn call(&mut self, kind: Kind, name: String, arguments: String, mut responder: Responder) {
        if responder.cancel.is_set() {
            return responder.send(Reply::error("[cancelled before it began]"));
        }
        // The guest holds the text and what it decodes, and must have room left to work.
        let most = self.max_memory_bytes / 4;
        if name.len() + arguments.len() > most {
            return responder
                .send(Reply::error(format!("[the arguments are over {most} bytes; send less in one call]")));
        }
        if kind != Kind::File {
            responder.notice = self.recover();
        }
        match kind {
            Kind::File => {
                let reply = self.ask(|agent, store| {
                    store.data_mut().unwanted = responder.cancel.clone();
                    agent.call_call(store, &name, &arguments)
                });
                // A trapped instance leaves its lease, which other processes would take for a live one.
                let reply = reply.inspect_err(|_| drop(self.recover()));
                responder.send(reply.map_or_else(|failure| failure, Reply::from));
            }
            Kind::Search => self.searches.start(name, arguments, responder),
            Kind::Bash => {
                let options = self.decode(|agent, store| agent.call_decode_bash(store, &name, &arguments));
                match (options.and_then(|options| Ok((command(&arguments, &options)?, options))), &self.shell) {
                    (Ok((command, options)), Some(shell)) => {
                        let conversation = Arc::clone(&self.conversation);
                        let number = lock(&conversation).begin_command(&name, &command);
                        shell.bash(
                            command,
                            options,
                            Box::new(move || lock(&conversation).end_command(number)),
                            responder,
                        )
                    }
                    (other, _) => responder.send(other.err().unwrap_or_else(no_shell)),
                }
            }
            Kind::Job => {
                match (self.decode(|agent, store| agent.call_decode_job(store, &name, &arguments)), &self.shell) {
                    (Ok(options), Some(shell)) => shell.job(options, responder),
                    (other, _) => responder.send(other.err().unwrap_or_else(no_shell)),
                }
            }
        }
    }

    pub fn ask<T>(&mut self, call: impl FnOnce(&Guest, &mut Store<State>) -> wasmtime::Result<T>) -> Result<T, Reply> {
        lock(&self.conversation).ask(|guest, store| call(guest.drawknife_tools_agent(), store))
    }

    fn recover(&mut self) -> Option<String> {
        self.ask(|agent, store| agent.call_recover(store)).ok()?
    }

    fn decode<T>(
        &mut self,
        call: impl FnOnce(&Guest, &mut Store<State>) -> wasmtime::Result<Result<T, String>>,
    ) -> Result<T, Reply> {
        self.ask(call)?.map_err(Reply::error)
    }
}

fn no_shell() -> Reply {
    Reply::error("[commands are turned off]")
}
