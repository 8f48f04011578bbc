//! Globs as `find` and `grep` take them.

use globset::{GlobBuilder, GlobSet};

use crate::refusal::Refusal;
use crate::workspace::{Entry, Kind, Place};

const MOST_BYTES: usize = 4096;

/// With no `/` it matches names. With one, it matches the path from the folder searched or from
/// the workspace, since models write both. A leading `!` turns it round.
pub struct Glob {
    set: GlobSet,
    on_names: bool,
    folders_only: bool,
    negated: bool,
    /// The folder searched, from the workspace.
    start: String,
}

impl Glob {
    pub fn new(pattern: &str, start: &Place, ignore_case: bool) -> Result<Glob, Refusal> {
        if pattern.len() > MOST_BYTES {
            return Err(Refusal::TooMuch { what: "bytes of glob", most: MOST_BYTES });
        }
        let (negated, pattern) = pattern.strip_prefix('!').map_or((false, pattern), |rest| (true, rest));
        let (folders_only, pattern) = pattern.strip_suffix('/').map_or((false, pattern), |rest| (true, rest));
        let workspace = start.at("").absolute() + "/";
        let anchored = [&workspace, "./", "/"].into_iter().find_map(|prefix| pattern.strip_prefix(prefix));
        let pattern = anchored.unwrap_or(if pattern.is_empty() { "*" } else { pattern });
        if pattern.starts_with("../") {
            return Err(Refusal::Rule("a glob cannot lead outside the folder searched; name the folder in <path>"));
        }

        let glob = GlobBuilder::new(pattern)
            .literal_separator(true)
            .backslash_escape(true)
            .case_insensitive(ignore_case)
            .build();
        let set = glob.and_then(|glob| GlobSet::new([glob]));
        let set = set.map_err(|error| Refusal::BadPattern { is_glob: true, why: error.kind().to_string() })?;
        Ok(Glob {
            set,
            on_names: anchored.is_none() && !pattern.contains('/'),
            folders_only,
            negated,
            start: start.path.clone(),
        })
    }

    pub fn admits(&self, entry: &Entry) -> bool {
        self.matches(entry.path, entry.kind) != self.negated
    }

    /// `path` is from the workspace, and need not exist.
    pub fn admits_file(&self, path: &str) -> bool {
        self.matches(path, Kind::File) != self.negated
    }

    /// Whether it names the entry in order to leave it out.
    pub fn excludes(&self, entry: &Entry) -> bool {
        self.negated && self.matches(entry.path, entry.kind)
    }

    fn matches(&self, path: &str, kind: Kind) -> bool {
        if self.folders_only && kind != Kind::Folder {
            return false;
        }
        if self.on_names {
            return self.set.is_match(path.rsplit('/').next().unwrap_or(path));
        }
        let from_start = path[self.start.len()..].strip_prefix('/');
        self.set.is_match(path) || from_start.is_some_and(|path| self.set.is_match(path))
    }
}
