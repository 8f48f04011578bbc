//! The thread that takes calls in the order they arrived.
//!
//! It runs file tools itself, on the one instance that remembers what was read. Commands and
//! searches only start here, so they see every earlier change and hold up nothing later.

use std::sync::{Arc, mpsc};

use wasmtime::Store;

use crate::call::{Cancel, Responder};
use crate::sandbox::agent::{Guest, Kind};
use crate::sandbox::{Instance, Sandbox, State};
use crate::search::Searches;
use crate::shell::{Shell, command};
use crate::{Reply, contained};

pub type Task = Box<dyn FnOnce(&mut Queue) + Send>;

pub struct Queue {
    sandbox: Sandbox,
    /// Absent after a trap, until the next call.
    instance: Option<Instance>,
    searches: Arc<Searches>,
    /// Absent when no commands may run.
    shell: Option<Shell>,
}

impl Queue {
    pub fn new(sandbox: Sandbox, instance: Instance, shell: Option<Shell>) -> Queue {
        Queue { searches: Searches::new(sandbox.clone()), sandbox, instance: Some(instance), shell }
    }

    /// Runs tasks until their sender is dropped, then ends whatever still runs.
    pub fn serve(mut self, tasks: mpsc::Receiver<Task>) {
        for task in tasks {
            // After a panic, the task's caller finds its reply dropped.
            let _ = contained(|| {
                task(&mut self);
                self.instance.iter_mut().for_each(Instance::tidy);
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
        let most = self.sandbox.max_memory_bytes / 4;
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
                        shell.bash(command, options, Box::new(Vec::new), responder)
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

    /// Calls the guest. A trap costs the instance, and comes back as a reply.
    pub fn ask<T>(&mut self, call: impl FnOnce(&Guest, &mut Store<State>) -> wasmtime::Result<T>) -> Result<T, Reply> {
        let instance = self.instance.take().map_or_else(|| Ok(self.sandbox.start()?.0), Ok);
        let outcome = instance.and_then(|mut instance: Instance| {
            // A cancel does not interrupt it: an interrupted instance forgets what it has read.
            let (deadline, cancel) = (self.sandbox.deadline(), Cancel::default());
            let value = instance.run(deadline, &cancel, |guest, store| call(guest.drawknife_tools_agent(), store))?;
            self.instance = Some(instance);
            Ok(value)
        });
        outcome.map_err(|error| self.sandbox.failure(&error))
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
