//! The one instance that remembers a conversation: what it has read, and what it has changed.

use wasmtime::Store;

use crate::Reply;
use crate::call::Cancel;
use crate::sandbox::{Hosted, Instance, Sandbox, State};

pub struct Conversation {
    sandbox: Sandbox,
    /// Absent after a trap, until the next call.
    instance: Option<Instance>,
    commands: u32,
    /// Cleared once a tree has been too much for history, which would otherwise hold up every command.
    keeps_commands: bool,
}

impl Conversation {
    pub fn new(sandbox: Sandbox, instance: Instance) -> Conversation {
        Conversation { sandbox, instance: Some(instance), commands: 0, keeps_commands: true }
    }

    /// Calls the guest. A trap costs the instance, and comes back as a reply.
    pub fn ask<T>(&mut self, call: impl FnOnce(&Hosted, &mut Store<State>) -> wasmtime::Result<T>) -> Result<T, Reply> {
        let instance = self.instance.take().map_or_else(|| Ok(self.sandbox.start()?.0), Ok);
        let outcome = instance.and_then(|mut instance: Instance| {
            // A cancel does not interrupt it: an interrupted instance forgets what it has read.
            let value = instance.run(self.sandbox.deadline(), &Cancel::default(), call)?;
            self.instance = Some(instance);
            Ok(value)
        });
        outcome.map_err(|error| self.sandbox.failure(&error))
    }

    /// Keeps what a command could destroy, and gives its number.
    pub fn begin_command(&mut self, tool: &str, command: &str) -> u32 {
        self.commands = self.commands.wrapping_add(1);
        let number = self.commands;
        self.keeps_commands = self.keeps_commands
            && self
                .ask(|guest, store| guest.drawknife_tools_history().call_begin_command(store, number, tool, command))
                .is_ok();
        number
    }

    /// Gives the notes for its reply. A new instance says that it lost sight of the command.
    pub fn end_command(&mut self, number: u32) -> Vec<String> {
        let mut end = || self.ask(|guest, store| guest.drawknife_tools_history().call_end_command(store, number));
        end().or_else(|_| end()).unwrap_or_default()
    }

    /// Does what could wait until a call's reply was out.
    pub fn tidy(&mut self) {
        self.instance.iter_mut().for_each(Instance::tidy);
    }
}
