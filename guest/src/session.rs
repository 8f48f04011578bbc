//! One conversation: the tools on offer, and the way from a call to its reply.

mod history;
mod steps;

use std::rc::Rc;

use crate::dialects::{self, Dialect, own};
use crate::protocol::{self, Args, Call, Format, Kind, Names, Reply, Run, Tool};
use crate::refusal::Refusal;
use crate::search::{Index, Search};
use crate::text::{clip, lines};
use crate::view::{self, View};
use crate::workspace::Workspace;
use crate::{BashOptions, Imports, JobOptions, Settings, words};

/// A reply has fewer lines than this.
const LINE_LIMIT: usize = 2000;
const WRONG_KIND: Refusal = Refusal::Rule("the component cannot run this tool here; its host must run it");

pub struct Session {
    workspace: Workspace,
    /// The longest reply, in bytes.
    pub budget: usize,
    is_conversation: bool,
    dialect: &'static Dialect,
    tools: Rc<[Tool]>,
    /// The search that a host is driving step by step.
    search: Option<(Search, Names)>,
    /// Only on the instance that a host sets aside for it.
    index: Option<Index>,
}

impl Session {
    /// The error says which setting is wrong.
    pub fn new(settings: &Settings, imports: Imports) -> Result<Session, String> {
        set_room_aside();
        let dialect = dialects::named(settings.dialect.as_deref())?;
        let (mut workspace, tools) =
            (Workspace::new(settings, imports)?, dialect.offer(settings, imports.store.is_some())?);
        workspace.shell = tools.iter().find(|tool| matches!(tool.run, Run::Bash(_))).map(|tool| tool.name);
        Ok(Session {
            budget: settings.budget()?,
            workspace,
            is_conversation: settings.conversation,
            dialect,
            tools: tools.into(),
            search: None,
            index: None,
        })
    }

    pub fn tools(&self) -> impl Iterator<Item = (&'static str, Kind)> {
        self.tools.iter().map(|tool| (tool.name, tool.kind()))
    }

    pub fn definitions(&self, format: Format) -> String {
        protocol::definitions(self.tools.iter().map(|tool| self.dialect.names(&self.tools, *tool)), format)
    }

    pub fn call(&mut self, name: &str, arguments: &str) -> Reply {
        let outcome = self.decode(name, arguments).and_then(|(names, args)| {
            self.reply(&names, self.is_conversation, |call| match names.tool.run {
                Run::Look(run) | Run::Change(run) | Run::Batch(run) => run(call, args),
                Run::Search(begin) => begin(call, args).and_then(|begun| own::search(call, begun)),
                Run::Bash(_) | Run::Job(_) => Err(WRONG_KIND),
            })
        });
        outcome.unwrap_or_else(|text| Reply { text, is_error: true, image: None })
    }

    /// For a host that is about to run a call itself. Gives what its reply must tell.
    pub fn recover(&mut self) -> Option<String> {
        self.workspace.recover();
        let notes = Some(self.workspace.take_notes()).filter(|notes| !notes.is_empty())?;
        Some(words::notes(notes, &self.dialect.names(&self.tools, *self.tools.first()?), self.budget / 2))
    }

    pub fn preview(&mut self, name: &str, arguments: &str) -> String {
        protocol::preview(name, self.decode(name, arguments).ok().map(|(_, args)| args))
    }

    pub fn decode_bash(&mut self, name: &str, arguments: &str) -> Result<BashOptions, String> {
        let (names, args) = self.decode(name, arguments)?;
        self.run(&names, self.budget, |call| {
            if let Run::Bash(run) = names.tool.run { run(call, args) } else { Err(WRONG_KIND) }
        })
    }

    pub fn decode_job(&mut self, name: &str, arguments: &str) -> Result<JobOptions, String> {
        let (names, args) = self.decode(name, arguments)?;
        self.run(&names, self.budget, |call| {
            if let Run::Job(run) = names.tool.run { run(call, args) } else { Err(WRONG_KIND) }
        })
    }

    /// Runs a tool for its reply. Notes from before the call lead it, so that the way on stays at its end.
    pub(crate) fn reply(
        &mut self,
        names: &Names,
        in_conversation: bool,
        run: impl FnOnce(&mut Call) -> Result<Reply, Refusal>,
    ) -> Result<Reply, String> {
        self.workspace.in_conversation = in_conversation;
        self.workspace.recover();
        self.workspace.begin_call(names.tool.name);
        let before = words::notes(self.workspace.take_notes(), names, self.budget / 2);
        let outcome = self.run(names, self.budget - before.len(), run);
        let after = words::notes(self.workspace.take_notes(), names, self.budget);
        match outcome {
            Ok(reply) => Ok(with_notes(&before, reply, &after, self.budget)),
            Err(text) => Err(with_notes(&before, text.into(), &after, self.budget).text),
        }
    }

    fn run<T>(
        &mut self,
        names: &Names,
        budget: usize,
        run: impl FnOnce(&mut Call) -> Result<T, Refusal>,
    ) -> Result<T, String> {
        let view = View { budget, numbering: names.numbering };
        run(&mut Call { workspace: &mut self.workspace, names, view })
            .map_err(|refusal| refuse(&refusal, names, budget))
    }

    fn decode(&self, name: &str, arguments: &str) -> Result<(Names, Args), String> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == name) else {
            let offered: Vec<_> = self.tools().map(|(name, _)| name).collect();
            return Err(format!("[there is no tool named {}; the tools are {}]", clip(name, 80), offered.join(", ")));
        };
        let names = self.dialect.names(&self.tools, *tool);
        let args =
            protocol::decode(arguments, &names).map_err(|bad| refuse(&Refusal::Argument(bad), &names, self.budget))?;
        Ok((names, args))
    }
}

/// Leaves a gap for small values. Otherwise one that lasts lands between a large file's old and new bytes, and the next
/// edit finds neither hole big enough: edits of 9 MB then take 28 MB and not 19. WebAssembly gives no memory back.
fn set_room_aside() {
    let room = std::hint::black_box(Vec::<u8>::with_capacity(1 << 20));
    std::hint::black_box(Vec::<u8>::with_capacity(1 << 17).leak());
    drop(room);
}

fn refuse(refusal: &Refusal, names: &Names, budget: usize) -> String {
    view::fit(words::refusal(refusal, names, budget), budget, LINE_LIMIT - 1)
}

/// If something must be cut, it is not a note.
fn with_notes(before: &str, mut reply: Reply, after: &str, budget: usize) -> Reply {
    let notes = [before, after].into_iter().filter(|notes| !notes.is_empty());
    let (bytes, lines) =
        notes.fold((0, 0), |sum, notes| (sum.0 + notes.len() + 1, sum.1 + lines::count(notes.as_bytes())));
    reply.text = view::fit(reply.text, budget - bytes, LINE_LIMIT - 1 - lines);
    if !before.is_empty() {
        reply.text = format!("{before}\n{}", reply.text);
    }
    if !after.is_empty() {
        reply.text.extend(["\n", after]);
    }
    reply
}
