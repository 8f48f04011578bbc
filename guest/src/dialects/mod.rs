//! Each agent's tool names and shapes. A dialect maps arguments to a tool's request, and renders its result.

mod claude_code;
mod codex;
mod eve;
mod grok;
mod hashline;
mod lace;
mod opencode;
pub mod own;
mod pi;
mod shared;
mod text_editor;

use std::rc::Rc;

use crate::protocol::{Names, Run, Tool};
use crate::text::lines::Numbering;
use crate::{Settings, Shell};

pub struct Dialect {
    pub name: &'static str,
    /// Of two tools with one name, the first that the settings allow is offered.
    pub tools: &'static [Tool],
    pub numbering: Numbering,
    /// The words for tools that are commands of another tool here, by key.
    pub commands: &'static [(&'static str, &'static str)],
}

impl Dialect {
    const fn new(name: &'static str, numbering: Numbering, tools: &'static [Tool]) -> Dialect {
        Dialect { name, tools, numbering, commands: &[] }
    }

    /// The names in force during a call of `tool`, when `tools` are on offer.
    pub fn names(&self, tools: &Rc<[Tool]>, tool: Tool) -> Names {
        Names { tools: Rc::clone(tools), tool, commands: self.commands, numbering: self.numbering }
    }

    /// The tools that the settings select and the host can run.
    pub fn offer(&self, settings: &Settings, has_history: bool) -> Result<Vec<Tool>, String> {
        let known = || self.tools.iter().chain([&own::UNDO, &own::APPLY_PATCH]);
        let chosen: Vec<&str> = settings.tools.iter().map(|name| name.trim().trim_start_matches('+')).collect();
        if let Some(unknown) = chosen.iter().find(|name| known().all(|tool| tool.name != **name)) {
            let mut names: Vec<_> = known().map(|tool| tool.name).collect();
            names.sort_unstable();
            names.dedup();
            return Err(format!(
                "the {} dialect has no tool named {unknown:?}; it has {}",
                self.name,
                names.join(", ")
            ));
        }
        let keeps_all = settings.tools.iter().all(|name| name.trim().starts_with('+'));
        let mut offer: Vec<Tool> = Vec::new();
        for (index, tool) in known().enumerate() {
            let is_wanted = chosen.contains(&tool.name) || (keeps_all && index <= self.tools.len());
            let is_allowed = match tool.run {
                Run::Look(_) | Run::Search(_) => true,
                _ if settings.read_only => false,
                Run::Change(_) | Run::Batch(_) => has_history || tool.key != own::UNDO.key,
                Run::Bash(_) => settings.shell >= Shell::Foreground,
                Run::Job(_) => settings.shell == Shell::Jobs,
            };
            if is_wanted && is_allowed && offer.iter().all(|other| other.name != tool.name) {
                offer.push(*tool);
            }
        }
        Ok(offer)
    }
}

static ALL: [Dialect; 10] = [
    own::DIALECT,
    claude_code::DIALECT,
    codex::DIALECT,
    eve::DIALECT,
    grok::DIALECT,
    hashline::DIALECT,
    lace::DIALECT,
    opencode::DIALECT,
    pi::DIALECT,
    text_editor::DIALECT,
];

pub fn named(name: Option<&str>) -> Result<&'static Dialect, String> {
    let name = name.unwrap_or(own::DIALECT.name);
    ALL.iter().find(|dialect| dialect.name == name).ok_or_else(|| {
        format!(
            "there is no dialect named {name:?}; the dialects are {}",
            ALL.each_ref().map(|dialect| dialect.name).join(", ")
        )
    })
}
