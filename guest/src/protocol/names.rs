//! What the current dialect calls things, so that no text names a tool or parameter that is not on offer.

use std::rc::Rc;

use super::Tool;
use crate::request::{Parameter, Type};
use crate::text::lines::Numbering;
use crate::tools::shell::Bash;

/// The names in force during a call of one tool.
#[derive(Clone)]
pub struct Names {
    pub tools: Rc<[Tool]>,
    pub tool: Tool,
    /// The words for tools that are commands of another tool here, by key.
    pub commands: &'static [(&'static str, &'static str)],
    pub numbering: Numbering,
}

impl Names {
    pub fn lists(&self, parameter: &Parameter) -> bool {
        parameter.is_listed && self.takes(parameter)
    }

    fn takes(&self, parameter: &Parameter) -> bool {
        // A job is of no use without a way to look at it.
        let makes_a_job = [Bash::background.key, Bash::terminal.key, Bash::wait_ms.key].contains(&parameter.key);
        let is_useless = makes_a_job && !self.tools.iter().any(|tool| tool.key == "job");
        !is_useless && !parameter.is_fixed()
    }

    /// The name of this tool's parameter, or else of the tool, that has this key.
    pub fn get(&self, key: &str) -> Option<&'static str> {
        let own = self.tool.parameters();
        let nested =
            own.iter().flat_map(|parameter| if let Type::List(fields) = parameter.kind { fields } else { &[] });
        let parameter = own.iter().chain(nested).find(|parameter| parameter.key == key && self.takes(parameter));
        let command = || self.commands.iter().find(|(other, _)| *other == key).map(|(_, name)| *name);
        let tool = || self.tools.iter().find(|tool| tool.key == key).map(|tool| tool.name);
        parameter.map(|parameter| parameter.name).or_else(tool).or_else(command)
    }

    /// Puts names for each `<key>`. Absent if one is not on offer. Never give it a user's text.
    pub fn fill(&self, template: &str) -> Option<String> {
        let mut parts = template.split('<');
        let mut text = parts.next()?.to_owned();
        for part in parts {
            let (key, rest) = part.split_once('>')?;
            text.extend([self.get(key)?, rest]);
        }
        Some(text)
    }

    /// The first of these templates that can be filled, or nothing.
    pub fn first(&self, templates: &[&str]) -> String {
        templates.iter().find_map(|template| self.fill(template)).unwrap_or_default()
    }

    /// The sentences of a description that can be filled.
    pub fn describe(&self, about: &str) -> String {
        let text: String = about.split_inclusive(". ").filter_map(|sentence| self.fill(sentence)).collect();
        text.trim_end().to_owned()
    }
}
