//! The ignore files in force at some folder of a walk.

use std::io::Read;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::wasi::filesystem::types::Descriptor;
use crate::workspace::fs::place::status_in;
use crate::workspace::{Kind, Place, Reader};

/// In order of precedence, as ripgrep has it. Within a kind, the deepest file decides.
const FILES: [&str; 3] = [".ignore", ".gitignore", ".git/info/exclude"];
const MOST_BYTES: u64 = 4 << 20;

/// The rules of each folder that has any, outermost first.
#[derive(Default)]
pub struct Rules(Vec<(String, [Gitignore; 3])>);

impl Rules {
    /// Whether an entry of this name may bring rules to its folder.
    pub fn are_in(name: &str) -> bool {
        matches!(name, ".ignore" | ".gitignore" | ".git")
    }

    pub fn folders(&self) -> Vec<String> {
        self.0.iter().map(|(folder, _)| folder.clone()).collect()
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    /// Adds the rules of `folder`, if it has any.
    pub fn enter(&mut self, path: &str, folder: &Descriptor) {
        let matchers = FILES.map(|name| load(folder, name).unwrap_or_else(Gitignore::empty));
        if matchers.iter().any(|matcher| !matcher.is_empty()) {
            self.0.push((path.to_owned(), matchers));
        }
    }

    /// Becomes the rules of exactly these folders, keeping those that it has.
    pub fn resume(&mut self, root: &Place, folders: &[String]) {
        self.truncate(self.0.iter().zip(folders).take_while(|(have, want)| have.0 == **want).count());
        for path in &folders[self.depth()..] {
            if let Ok(folder) = root.at(path).open_folder() {
                self.enter(path, &folder);
            }
        }
    }

    /// `path` lies under every folder entered.
    pub fn ignore(&self, path: &str, is_folder: bool) -> bool {
        let verdicts = (0..FILES.len()).flat_map(|kind| {
            self.0.iter().rev().map(move |(folder, matchers)| {
                matchers[kind].matched(path[folder.len()..].trim_start_matches('/'), is_folder)
            })
        });
        verdicts.into_iter().find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn load(folder: &Descriptor, name: &str) -> Option<Gitignore> {
    // Opening a FIFO would block.
    status_in(folder, name).ok()?.filter(|status| status.kind == Kind::File)?;
    let mut bytes = Vec::new();
    Reader::open_in(folder, name).ok()?.text(0).ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
    let mut builder = GitignoreBuilder::new(".");
    for line in String::from_utf8_lossy(&bytes).lines() {
        // Git passes over a line that it cannot parse.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
