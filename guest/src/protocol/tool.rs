//! A tool as one dialect offers it.

use super::{Args, Names};
use crate::refusal::Refusal;
use crate::request::Parameter;
use crate::search::{Piece, Search};
use crate::view::View;
use crate::workspace::Workspace;
use crate::{BashOptions, JobOptions, Kind, Reply};

#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    /// What it is in every dialect: the name of drawknife's own tool for the job.
    pub key: &'static str,
    /// `<key>` stands for the dialect's name of a parameter or tool. A sentence that names one
    /// which is not on offer is left out.
    pub about: &'static str,
    /// The fields of its request, and those of them that this dialect offers.
    fields: &'static [Parameter],
    parameters: &'static [Parameter],
    pub run: Run,
}

type Step<T> = fn(&mut Call, Args) -> Result<T, Refusal>;

/// What a tool does with its arguments: maps them to a request, and renders the result.
#[derive(Clone, Copy)]
pub enum Run {
    Look(Step<Reply>),
    Change(Step<Reply>),
    /// A change to several files.
    Batch(Step<Reply>),
    Search(Step<(Search, Piece)>),
    Bash(Step<BashOptions>),
    Job(Step<JobOptions>),
}

/// What a dialect has to work with during one call.
pub struct Call<'a> {
    pub workspace: &'a mut Workspace,
    pub names: &'a Names,
    pub view: View,
}

impl From<String> for Reply {
    fn from(text: String) -> Reply {
        Reply { text, is_error: false, image: None }
    }
}

impl Tool {
    /// It offers all of its request's `fields`, until it is [shaped](Tool::shaped).
    pub const fn new(key: &'static str, fields: &'static [Parameter], run: Run) -> Tool {
        Tool { name: key, key, about: "", fields, parameters: fields, run }
    }

    /// The same tool in another shape. A parameter of another request fails the build.
    pub const fn shaped(self, name: &'static str, parameters: &'static [Parameter]) -> Tool {
        let mut rest = parameters;
        while let [parameter, others @ ..] = rest {
            assert!(parameter.belongs_to(self.fields), "the tool's request has no such field");
            rest = others;
        }
        Tool { name, parameters, ..self }
    }

    /// The tool as its typed function has it, which is with only the first `count` parameters.
    pub fn first(self, count: usize) -> Tool {
        Tool { fields: &[], parameters: &self.parameters[..count], ..self }
    }

    pub const fn about(self, about: &'static str) -> Tool {
        Tool { about, ..self }
    }

    pub const fn run(self, run: Run) -> Tool {
        Tool { run, ..self }
    }

    /// The dialect's parameters, then those that every dialect takes.
    pub fn parameters(&self) -> Vec<Parameter> {
        let is_new = |field: &&Parameter| field.is_everywhere && !field.belongs_to(self.parameters);
        self.parameters.iter().copied().chain(self.fields.iter().filter(is_new).map(|field| field.unlisted())).collect()
    }

    pub fn changes_files(&self) -> bool {
        matches!(self.run, Run::Change(_) | Run::Batch(_))
    }

    pub fn kind(&self) -> Kind {
        match self.run {
            Run::Look(_) | Run::Change(_) | Run::Batch(_) => Kind::File,
            Run::Search(_) => Kind::Search,
            Run::Bash(_) => Kind::Bash,
            Run::Job(_) => Kind::Job,
        }
    }
}
