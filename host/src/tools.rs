//! The public entry point.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread::{self, JoinHandle};

use crate::queue::{Queue, Task};
use crate::sandbox::agent;
use crate::shell::Shell;
use crate::{Call, Options, Reply, grants, lock};

/// The tools of one conversation.
///
/// Calls take effect in the order they were started, and a slow command or search holds up no
/// other. It may be shared between threads. Dropping it [closes](Tools::close) it.
#[derive(Debug)]
pub struct Tools {
    offered: Vec<agent::Tool>,
    workspaces: Vec<PathBuf>,
    /// Absent once closed.
    tasks: Mutex<Option<mpsc::Sender<Task>>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// Whose API tool definitions are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// The Model Context Protocol's `tools/list`, with annotations.
    Mcp,
    /// The Anthropic Messages API.
    Anthropic,
    /// OpenAI's Chat Completions API.
    #[value(name = "openai")]
    OpenAi,
    /// OpenAI's Responses API.
    #[value(name = "openai-responses")]
    OpenAiResponses,
}

/// What sort of work a tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// It reads or changes files, in its turn.
    File,
    /// It searches, beside later calls.
    Search,
    /// It runs a command or waits for one, beside later calls.
    Shell,
}

/// Why the tools could not be opened, in words for the operator.
#[derive(Debug)]
pub struct Error(String);

impl Tools {
    /// Starts the component with the given grants.
    ///
    /// This also makes the process ignore `SIGXFSZ`, so that a save past a file-size limit is
    /// refused and does not end the process.
    ///
    /// # Errors
    /// A workspace that is no folder, an unknown dialect or tool, or a limit out of range.
    pub fn open(options: Options) -> Result<Tools, Error> {
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        let sandbox = grants::sandbox(&options).map_err(Error)?;
        let (instance, offer) = sandbox.start().map_err(|error| Error(format!("{error:#}")))?;
        let workspaces: Vec<PathBuf> = sandbox.workspaces.iter().map(PathBuf::from).collect();
        let shell = (sandbox.settings.shell != agent::Shell::None)
            .then(|| Shell::new(&options, &workspaces, offer.max_output_bytes as usize).map_err(Error))
            .transpose()?;

        let (sender, tasks) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("drawknife".into())
            .spawn(|| Queue::new(sandbox, instance, shell).serve(tasks))
            .map_err(|error| Error(format!("cannot start a thread: {error}")))?;
        Ok(Tools {
            offered: offer.tools,
            workspaces,
            tasks: Mutex::new(Some(sender)),
            thread: Mutex::new(Some(thread)),
        })
    }

    /// The names of the tools on offer.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.offered.iter().map(|tool| tool.name.as_str())
    }

    /// The workspaces, as absolute paths with no links. Relative paths in calls start at the first.
    pub fn workspaces(&self) -> impl Iterator<Item = &Path> {
        self.workspaces.iter().map(PathBuf::as_path)
    }

    /// What sort of work a tool does, under this dialect's names. An unknown name counts as a file tool.
    pub fn work(&self, name: &str) -> Work {
        match self.kind(name) {
            agent::Kind::File => Work::File,
            agent::Kind::Search => Work::Search,
            agent::Kind::Bash | agent::Kind::Job => Work::Shell,
        }
    }

    /// The tools' names, descriptions and schemas, as a JSON array to send to a model.
    /// It is empty once the tools are closed.
    pub fn definitions(&self, format: Format) -> serde_json::Value {
        let format = match format {
            Format::Mcp => agent::Format::Mcp,
            Format::Anthropic => agent::Format::Anthropic,
            Format::OpenAi => agent::Format::Openai,
            Format::OpenAiResponses => agent::Format::OpenaiResponses,
        };
        let text = self.ask(move |queue| queue.ask(|agent, store| agent.call_definitions(store, format)));
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_else(|| serde_json::json!([]))
    }

    /// Runs a tool and waits for its reply. `arguments` is the JSON object that the model sent.
    pub fn call(&self, name: &str, arguments: impl Into<String>) -> Reply {
        self.start(name, arguments).wait()
    }

    /// Queues a call without waiting for it.
    pub fn start(&self, name: &str, arguments: impl Into<String>) -> Call {
        let kind = self.kind(name);
        let (name, arguments, (call, responder)) = (name.to_owned(), arguments.into(), Call::new());
        match &*lock(&self.tasks) {
            Some(tasks) => drop(tasks.send(Box::new(move |queue| queue.call(kind, name, arguments, responder)))),
            None => responder.send(Reply::error("[the tools were closed before this call began]")),
        }
        call
    }

    /// Describes a call for a person, without running it: `[tool] subject`, then a short diff
    /// whose lines begin with `-`, `+` or a space. It is safe to print to a terminal.
    pub fn preview(&self, name: &str, arguments: impl Into<String>) -> String {
        let (name, arguments) = (name.to_owned(), arguments.into());
        let text = self.ask(move |queue| queue.ask(|agent, store| agent.call_preview(store, &name, &arguments)));
        text.unwrap_or_else(|| "[a call that cannot be shown]".into())
    }

    /// For a person: all of the workspace's changes, newest first, or the diff of the one with `id`.
    /// It is safe to print to a terminal, and has no limit on its length.
    pub fn history(&self, id: Option<u32>) -> Reply {
        let shown = self.ask(move |queue| {
            lock(&queue.conversation).ask(|guest, store| guest.drawknife_tools_history().call_show(store, id))
        });
        match shown {
            Some(Ok(text)) => Reply { text, is_error: false, image: None },
            Some(Err(refusal)) => Reply::error(refusal),
            None => Reply::error("[history cannot be shown]"),
        }
    }

    /// Finishes the queued calls, then ends every command and search. Later calls are refused.
    pub fn close(&self) {
        lock(&self.tasks).take();
        // The lock is held while joining, so that a second caller waits too.
        let mut thread = lock(&self.thread);
        if let Some(thread) = thread.take() {
            let _ = thread.join();
        }
    }

    /// An unknown name goes to the guest like a file tool's, since the guest has the words for it.
    fn kind(&self, name: &str) -> agent::Kind {
        self.offered.iter().find(|tool| tool.name == name).map_or(agent::Kind::File, |tool| tool.kind)
    }

    fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Queue) -> Result<T, Reply> + Send + 'static,
    ) -> Option<T> {
        let (sender, answer) = mpsc::channel();
        lock(&self.tasks).as_ref()?.send(Box::new(move |queue| drop(sender.send(question(queue))))).ok()?;
        answer.recv().ok()?.ok()
    }
}

impl Drop for Tools {
    fn drop(&mut self) {
        self.close();
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_ends_only_its_own_call() {
        let tools = Tools::open(Options::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
        let (call, responder) = Call::new();
        tools.ask::<()>(move |_| panic!("beside the guest, holding {:?}", &{ responder }.cancel));
        assert!(call.wait().text.contains("met a bug"));

        let in_the_guest = |queue: &mut Queue| queue.ask::<()>(|_, _| panic!("under the guest")).unwrap_err().text;
        assert!(tools.ask(move |queue| Ok(in_the_guest(queue))).unwrap().contains("met a bug"));
        assert!(tools.call("read", r#"{"path": "Cargo.toml"}"#).text.contains("[package]"));
    }
}
