//! The patterns of one ignore file, on gitoxide's port of git's matching. Nothing is compiled.

use gix_ignore::glob::pattern::{Case, Mode};
use gix_ignore::glob::{Pattern, wildmatch};
use xxhash_rust::xxh3::xxh3_64;

pub struct Patterns {
    all: Vec<Pattern>,
    /// Each pattern's number under the hash of its [`key`], sorted. So a long file costs a path few trials.
    keyed: Vec<(u64, usize)>,
    unkeyed: Vec<usize>,
}

impl Patterns {
    pub fn parse(text: &str) -> Patterns {
        Patterns::new(gix_ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern).collect())
    }

    fn new(all: Vec<Pattern>) -> Patterns {
        let (mut keyed, mut unkeyed) = (Vec::new(), Vec::new());
        for (number, pattern) in all.iter().enumerate() {
            match key(pattern) {
                Some(key) => keyed.push((xxh3_64(key), number)),
                None => unkeyed.push(number),
            }
        }
        keyed.sort_unstable();
        Patterns { all, keyed, unkeyed }
    }

    /// Whether the last pattern that matches ignores the path, or takes it back.
    pub fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        let name = last_part(path.as_bytes(), b'/');
        let keys = [name, last_part(name, b'.'), first_part(path.as_bytes())].map(xxh3_64);
        let keyed = keys.iter().flat_map(|&key| {
            let first = self.keyed.partition_point(|&(other, _)| other < key);
            self.keyed[first..].iter().take_while(move |(other, _)| *other == key).map(|(_, number)| number)
        });
        let name_start = path.len() - name.len();
        let matching = keyed.chain(&self.unkeyed).filter(|&&n| matches(&self.all[n], path, name_start, is_folder));
        matching.max().map(|&last| !self.all[last].is_negative())
    }

    pub fn take_any_back(&self) -> bool {
        self.all.iter().any(Pattern::is_negative)
    }

    /// The patterns that match none of these folders.
    pub fn sparing(&self, folders: &[&str]) -> Patterns {
        let hits = |pattern, path: &str| matches(pattern, path, path.rfind('/').map_or(0, |slash| slash + 1), true);
        let spares = |pattern: &_| !folders.iter().any(|path| hits(*pattern, path));
        Patterns::new(self.all.iter().filter(spares).cloned().collect())
    }
}

fn matches(pattern: &Pattern, path: &str, name_start: usize, is_folder: bool) -> bool {
    let (name_start, mode) = (Some(name_start).filter(|&start| start > 0), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
    pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), Case::Sensitive, mode)
}

/// The name, the extension or the first folder of every path that the pattern matches.
fn key(pattern: &Pattern) -> Option<&[u8]> {
    let name = last_part(&pattern.text, b'/');
    let folder = (!pattern.mode.contains(Mode::NO_SUB_DIR)).then(|| first_part(&pattern.text));
    let is_plain = |part: &&[u8]| !part.iter().any(|byte| br"*?[]\".contains(byte));
    [name, last_part(name, b'.')].into_iter().chain(folder).find(is_plain)
}

fn last_part(text: &[u8], separator: u8) -> &[u8] {
    text.rsplit(|&byte| byte == separator).next().unwrap_or(text)
}

fn first_part(path: &[u8]) -> &[u8] {
    path.split(|&byte| byte == b'/').next().unwrap_or(path)
}
