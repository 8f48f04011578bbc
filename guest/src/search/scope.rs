//! Which entries a search takes.

use ignore::types::{Types, TypesBuilder};

use super::Glob;
use super::names::Names;
use crate::refusal::Refusal;
use crate::text::clip;
use crate::workspace::{Entry, Kind, tail};

pub struct Scope<'a> {
    pub path: Option<&'a str>,
    pub glob: Option<&'a str>,
    pub glob_in_any_case: bool,
    /// One of ripgrep's.
    pub file_type: Option<&'a str>,
    pub files_only: bool,
    pub include_ignored: bool,
}

pub struct Selection {
    glob: Option<Glob>,
    pub names: Names,
    types: Option<Types>,
    files_only: bool,
}

impl Selection {
    pub fn new(scope: &Scope, glob: Option<Glob>) -> Result<Selection, Refusal> {
        let types = |name| {
            TypesBuilder::new()
                .add_defaults()
                .select(name)
                .build()
                .map_err(|_| Refusal::UnknownFileType(clip(name, 80)))
        };
        Ok(Selection {
            names: glob.as_ref().map(Glob::names).unwrap_or_default(),
            glob,
            types: scope.file_type.map(types).transpose()?,
            files_only: scope.files_only,
        })
    }

    /// False if a folder of this name is neither taken nor pruned, wherever it lies.
    pub fn may_judge_folder(&self, name: &str, tail: u64) -> bool {
        self.glob.as_ref().is_some_and(Glob::has_exclusions) || (!self.files_only && self.names.may_hold(name, tail))
    }

    pub fn takes(&self, entry: &Entry) -> bool {
        !(self.files_only && entry.kind == Kind::Folder)
            && self.names.may_hold(entry.name, tail(entry.name))
            && self.glob.as_ref().is_none_or(|glob| glob.admits(entry))
            && self.types.as_ref().is_none_or(|types| !types.matched(entry.name, false).is_ignore())
    }

    /// Whether to leave out a folder with all that is in it.
    pub fn prunes(&self, entry: &Entry) -> bool {
        entry.kind == Kind::Folder && self.glob.as_ref().is_some_and(|glob| glob.excludes(entry))
    }
}
