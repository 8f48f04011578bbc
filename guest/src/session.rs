//! One conversation: the tools on offer, and the way from a call to its reply.

use std::rc::Rc;

use serde_json::Value;

use crate::Imports;
use crate::dialects::{self, Dialect};
use crate::protocol::{self, Args, Format, Names, Reply, Role, Tool};
use crate::refusal::Refusal;
use crate::search::{Piece, Search};
use crate::text::clip;
use crate::tools::shell::{self, BashOptions, JobOptions};
use crate::tools::{self, Edited, Written};
use crate::workspace::{Stamps, Workspace};

/// The operator's choices. `wit/agent.wit` describes them.
#[derive(Default)]
pub struct Settings {
    pub dialect: Option<String>,
    pub tools: Vec<String>,
    pub read_only: bool,
    pub shell: Shell,
    pub atomic: bool,
    pub max_output_bytes: Option<u32>,
    pub max_file_bytes: Option<u32>,
    pub home: Option<String>,
    pub aliases: Vec<(String, String)>,
    pub read_before_write: bool,
    pub imports: Imports,
}

/// What the host can run.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shell {
    #[default]
    None,
    Foreground,
    Jobs,
}

pub struct Session {
    pub(crate) workspace: Workspace,
    /// The longest reply, in bytes.
    pub budget: usize,
    dialect: &'static Dialect,
    tools: Rc<[Tool]>,
    /// The search that a host is driving step by step.
    search: Option<(Search, Names)>,
}

impl Session {
    /// The error says which setting is wrong.
    pub fn new(settings: &Settings) -> Result<Session, String> {
        let (budget, cap) =
            (settings.max_output_bytes.unwrap_or(50_000), settings.max_file_bytes.unwrap_or(10_000_000));
        if !(1000..=50_000_000).contains(&budget) {
            return Err(format!("the output limit is {budget} bytes; it must be from 1000 to 50000000"));
        }
        if cap > 500_000_000 {
            return Err(format!("the file limit is {cap} bytes; it must be at most 500000000"));
        }
        let dialect = dialects::named(settings.dialect.as_deref())?;
        let stamps = Stamps::new(settings.read_before_write || dialect.read_before_write);
        Ok(Session {
            workspace: Workspace::open(settings, cap as usize, stamps),
            budget: budget as usize,
            dialect,
            tools: dialect.offer(settings)?.into(),
            search: None,
        })
    }

    pub fn tools(&self) -> impl Iterator<Item = (&'static str, Role)> {
        self.tools.iter().map(|tool| (tool.name, tool.role))
    }

    pub fn definitions(&self, format: Format) -> String {
        protocol::definitions(self.tools.iter().map(|tool| self.names(*tool)), format)
    }

    pub fn call(&mut self, name: &str, arguments: &str) -> Reply {
        let outcome = self.by_name(name, arguments, |session, args, names| (names.tool.run)(session, args, names));
        self.reply(outcome)
    }

    pub fn preview(&mut self, name: &str, arguments: &str) -> String {
        let shown = self.by_name(name, arguments, |_, args, _| Ok(protocol::preview(name, Some(args))));
        shown.unwrap_or_else(|_| protocol::preview(name, None))
    }

    pub fn decode_bash(&mut self, name: &str, arguments: &str) -> Result<BashOptions, String> {
        self.by_name(name, arguments, shell::bash_options)
    }

    pub fn decode_job(&mut self, name: &str, arguments: &str) -> Result<JobOptions, String> {
        self.by_name(name, arguments, |_, args, _| shell::job_options(args))
    }

    /// Runs one of drawknife's own tools, whatever the dialect: the typed exports.
    pub fn call_own(&mut self, name: &str, arguments: Value) -> Result<Reply, String> {
        let budget = self.budget;
        let reply = self.own(name, arguments, |session, args, names| (names.tool.run)(session, args, names))?;
        Ok(Reply { text: protocol::fit(reply.text, budget), ..reply })
    }

    pub fn write(&mut self, arguments: Value) -> Result<Written, String> {
        self.own("write", arguments, |session, args, _| tools::write::write(session, args))
    }

    pub fn edit(&mut self, arguments: Value) -> Result<Edited, String> {
        self.own("edit", arguments, |session, args, _| tools::edit::edit(session, args))
    }

    pub fn begin_search(&mut self, name: &str, arguments: &str) -> Result<Vec<u8>, String> {
        self.search = None;
        self.by_name(name, arguments, |session, args, names| {
            let (search, first) = Search::begin(session, args, names)?;
            session.search = Some((search, names.clone()));
            Ok(pack(&first))
        })
    }

    pub fn scan(&mut self, piece: &[u8]) -> (Vec<u8>, Vec<Vec<u8>>) {
        let (findings, rest): (_, Vec<Piece>) = self.begun().0.scan(unpack(piece));
        (pack(&findings), rest.iter().map(pack).collect())
    }

    pub fn add_findings(&mut self, findings: &[u8]) -> bool {
        self.begun().0.add(unpack(findings))
    }

    pub fn finish_search(&mut self) -> Reply {
        let (search, names) = self.begun();
        let text = search.finish(names);
        self.reply(Ok(text.into()))
    }

    fn begun(&mut self) -> &mut (Search, Names) {
        self.search.as_mut().expect("the host begins a search before it takes a step")
    }

    fn by_name<T>(
        &mut self,
        name: &str,
        arguments: &str,
        run: impl FnOnce(&mut Session, Args, &Names) -> Result<T, Refusal>,
    ) -> Result<T, String> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == name).copied() else {
            let offered: Vec<_> = self.tools().map(|(name, _)| name).collect();
            let name = clip(name, 80);
            return Err(format!("[there is no tool named {name}; the tools are {}]", offered.join(", ")));
        };
        self.run(&self.names(tool), protocol::parse(&tool, arguments), run)
    }

    fn own<T>(
        &mut self,
        name: &str,
        arguments: Value,
        run: impl FnOnce(&mut Session, Args, &Names) -> Result<T, Refusal>,
    ) -> Result<T, String> {
        let tools = dialects::OWN.offer(&Settings::default())?;
        let tool = *tools.iter().find(|tool| tool.name == name).expect("every typed export is one of our tools");
        self.run(&Names { dialect: &dialects::OWN, tools: tools.into(), tool }, Ok(arguments), run)
    }

    fn run<T>(
        &mut self,
        names: &Names,
        arguments: Result<Value, protocol::BadArgument>,
        run: impl FnOnce(&mut Session, Args, &Names) -> Result<T, Refusal>,
    ) -> Result<T, String> {
        let decoded = arguments.and_then(|arguments| protocol::decode(names.tool.parameters, arguments, names));
        let outcome = decoded.map_err(Refusal::Argument).and_then(|decoded| run(self, Args(&decoded), names));
        outcome.map_err(|refusal| protocol::fit(refusal.words(names, self.budget), self.budget))
    }

    fn names(&self, tool: Tool) -> Names {
        Names { dialect: self.dialect, tools: Rc::clone(&self.tools), tool }
    }

    fn reply(&self, outcome: Result<Reply, String>) -> Reply {
        match outcome {
            Ok(reply) => Reply { text: protocol::fit(reply.text, self.budget), ..reply },
            Err(text) => Reply { text, is_error: true, image: None },
        }
    }
}

fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("plain data")
}

fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> T {
    serde_json::from_slice(bytes).expect("the host passes back what it was given")
}
