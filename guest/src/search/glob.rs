//! Globs as `find` and `grep` take them.

use globset::{GlobBuilder, GlobSet};

use super::names::Names;
use crate::refusal::Refusal;
use crate::workspace::{Entry, Kind, Place, Workspace};

const MOST_BYTES: usize = 4096;

/// One or more globs, parted by commas. One with no `/` matches names. One with a `/` matches the path from the
/// folder searched or from the workspace, since models write both. A leading `!` excludes.
pub struct Glob {
    wanted: Vec<Single>,
    excluded: Vec<Single>,
    start: Place,
    ignore_case: bool,
    /// The length of the path of a linked folder's target, and the path that the glob knows it by.
    link: Option<(usize, String)>,
}

struct Single {
    /// Without its `!`, and without what anchors it.
    text: String,
    set: GlobSet,
    on_names: bool,
    folders_only: bool,
    /// Parts such as `[team]`. Where something has that name, they mean nothing else.
    names: Vec<String>,
}

impl Glob {
    pub fn new(globs: &str, start: &Place, ignore_case: bool) -> Result<Glob, Refusal> {
        if globs.len() > MOST_BYTES {
            return Err(Refusal::TooMuch { what: "bytes of glob", most: MOST_BYTES });
        }
        let mut all: Vec<&str> = split(globs, ',');
        if all.len() > 1 {
            all = all.into_iter().map(str::trim).filter(|glob| !glob.is_empty()).collect();
            // A name may hold a comma.
            all.extend((!globs.contains('!')).then_some(globs));
        }
        let mut glob = Glob { wanted: Vec::new(), excluded: Vec::new(), start: start.clone(), ignore_case, link: None };
        for single in all {
            match single.strip_prefix('!') {
                Some(single) => glob.excluded.push(Single::new(single, start, ignore_case)?),
                None => glob.wanted.push(Single::new(single, start, ignore_case)?),
            }
        }
        Ok(glob)
    }

    /// If the folders that every glob begins with pass through a link, the folder that they lead to.
    /// The glob then applies to a walk of that.
    pub fn follow_link(&mut self, workspace: &Workspace) -> Option<Place> {
        let folders = |single: &'_ Single| -> Vec<String> {
            let folders = single.text.rsplit_once('/').map_or("", |(folders, _)| folders).split_terminator('/');
            folders.take_while(|name| !name.contains(['*', '?', '[', '{', '\\'])).map(String::from).collect()
        };
        let shared =
            |a: Vec<String>, b: Vec<String>| a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
        let lead = self.wanted.iter().map(folders).reduce(shared).filter(|lead| !lead.is_empty())?.join("/");
        let from_workspace = lead.starts_with(&format!("{}/", self.start.path)).then(|| self.start.at(&lead));
        let (named, found) = [self.start.join(&lead)].into_iter().chain(from_workspace).find_map(|named| {
            let found = workspace.resolve(&named.absolute()).ok()?;
            (found.status?.kind == Kind::Folder).then_some((named, found.place))
        })?;
        (found.absolute() != named.absolute()).then(|| {
            self.link = Some((found.path.len(), named.path));
            found
        })
    }

    pub fn names(&self) -> Names {
        Names::of(self.wanted.iter().map(|single| &single.text[..]).filter(|_| !self.ignore_case))
    }

    pub fn has_exclusions(&self) -> bool {
        !self.excluded.is_empty()
    }

    pub fn admits(&self, entry: &Entry) -> bool {
        self.admits_path(entry.path, entry.kind)
    }

    /// `path` is from the workspace, and need not exist.
    pub fn admits_file(&self, path: &str) -> bool {
        self.admits_path(path, Kind::File)
    }

    /// Whether it names the entry in order to leave it out.
    pub fn excludes(&self, entry: &Entry) -> bool {
        self.any_match(&self.excluded, entry.path, entry.kind)
    }

    fn admits_path(&self, path: &str, kind: Kind) -> bool {
        (self.wanted.is_empty() || self.any_match(&self.wanted, path, kind))
            && !self.any_match(&self.excluded, path, kind)
    }

    fn any_match(&self, globs: &[Single], path: &str, kind: Kind) -> bool {
        let through_link =
            self.link.as_ref().map(|(real, named)| format!("{named}/{}", path[*real..].trim_start_matches('/')));
        let path = through_link.as_deref().unwrap_or(path);
        let is_passed_by = |name: &String| {
            let folders = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash));
            let mut folders =
                folders.filter(|&end| end >= self.start.path.len()).map(|end| self.start.at(&path[..end]));
            !path.split('/').any(|part| part == name)
                && folders.any(|folder| matches!(folder.join(name).status(), Ok(Some(_))))
        };
        globs
            .iter()
            .any(|single| single.matches(path, self.start.path.len(), kind) && !single.names.iter().any(is_passed_by))
    }
}

impl Single {
    fn new(glob: &str, start: &Place, ignore_case: bool) -> Result<Single, Refusal> {
        let (folders_only, glob) = glob.strip_suffix('/').map_or((false, glob), |rest| (true, rest));
        let workspace = start.at("").absolute() + "/";
        let anchored = [&workspace, "./", "/"].into_iter().find_map(|prefix| glob.strip_prefix(prefix));
        let text = anchored.unwrap_or(if glob.is_empty() { "*" } else { glob });
        if text.starts_with("../") {
            return Err(Refusal::Rule("a glob cannot lead outside the folder searched; name the folder in <path>"));
        }
        let parts = split(text, '/');
        let widened: Vec<String> =
            parts.iter().map(|&part| if may_be_name(part) { or_name(part) } else { part.into() }).collect();
        let widened = widened.join("/");
        let glob = GlobBuilder::new(&widened)
            .literal_separator(true)
            .backslash_escape(true)
            .case_insensitive(ignore_case)
            .build();
        let set = glob.and_then(|glob| GlobSet::new([glob]));
        Ok(Single {
            text: text.into(),
            set: set.map_err(|error| Refusal::BadPattern { is_glob: true, why: error.kind().to_string() })?,
            on_names: anchored.is_none() && !text.contains('/'),
            folders_only,
            names: parts
                .into_iter()
                .filter(|part| may_be_name(part) && !part.contains(','))
                .map(String::from)
                .collect(),
        })
    }

    /// The folder searched is the first `start` bytes of `path`.
    fn matches(&self, path: &str, start: usize, kind: Kind) -> bool {
        if self.folders_only && kind != Kind::Folder {
            return false;
        }
        if self.on_names {
            return self.set.is_match(path.rsplit('/').next().unwrap_or(path));
        }
        self.set.is_match(path) || path[start..].strip_prefix('/').is_some_and(|path| self.set.is_match(path))
    }
}

/// Splits a glob at each `separator` that is outside braces and brackets.
pub fn split(glob: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut is_escaped) = (0u32, false);
    let is_separator = |c| {
        match c {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == separator && depth == 0
    };
    glob.split(is_separator).collect()
}

/// Whether a part of a glob could be the name of a folder, such as `[...parts]` or `{{project}}`.
fn may_be_name(part: &str) -> bool {
    let is_paired = |open, close| part.matches(open).count() == part.matches(close).count();
    part.contains(['[', '{']) && !part.contains(['*', '?', '\\', '/']) && is_paired('[', ']') && is_paired('{', '}')
}

/// A glob for that name, and for what the part means as a glob.
fn or_name(part: &str) -> String {
    let name: String = part.chars().flat_map(|c| "[]{},".contains(c).then_some('\\').into_iter().chain([c])).collect();
    if globset::Glob::new(part).is_ok() { format!("{{{name},{part}}}") } else { name }
}
