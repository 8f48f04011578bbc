//! Lets commands use git, and takes back what they leave for an unconfined git to run.
//!
//! Neither Landlock nor Seatbelt can help: git itself rewrites its settings, by a rename in its folder.

mod files;
mod folder;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::places::is_under;
use crate::lock;
use files::{File, Files, Kind};
pub use folder::folder;

/// How many of a command's words are tried as paths.
const MAX_WORDS: usize = 200;

/// What the repositories held before the commands that are under way.
///
/// Those share one record. Otherwise one command's hook would count as the user's for the next.
#[derive(Default)]
pub struct Repositories {
    /// By the folder that holds, or may come to hold, a `.git`.
    before: Mutex<BTreeMap<PathBuf, Files>>,
    running: Arc<()>,
}

/// The repositories that one command may change.
pub struct Watch {
    all: Arc<Repositories>,
    tops: BTreeSet<PathBuf>,
    running: Mutex<Option<Arc<()>>>,
}

/// The names of hooks and settings.
#[derive(Default)]
pub struct TakenBack {
    pub done: Vec<String>,
    pub failed: Vec<String>,
}

impl Repositories {
    /// Watches the repositories around the workspaces, around `start`, and around the paths that a command names.
    pub fn watch(self: &Arc<Self>, workspaces: &[PathBuf], start: &Path, command: &str, writable: &[PathBuf]) -> Watch {
        let words = command.split(|c: char| c.is_whitespace() || "'\";&|<>()=".contains(c)).filter(|it| !it.is_empty());
        let named =
            words.take(if command.contains("git") { MAX_WORDS } else { 0 }).map(|word| folder::join(start, word));
        let inside: Vec<_> = named.chain([start.to_owned()]).filter(|path| is_under(path, workspaces)).collect();
        let tops = workspaces.iter().chain(&inside).flat_map(|path| path.ancestors());
        let tops: BTreeSet<_> = tops.map(Path::to_owned).collect();

        let mut before = lock(&self.before);
        if Arc::strong_count(&self.running) == 1 {
            before.clear();
        }
        for top in &tops {
            before.entry(top.clone()).or_insert_with(|| files::of(top, writable));
        }
        Watch { all: self.clone(), tops, running: Mutex::new(Some(self.running.clone())) }
    }
}

impl Watch {
    pub fn take_back(&self, writable: &[PathBuf]) -> TakenBack {
        let before = lock(&self.all.before);
        let known: Vec<_> = before.values().flatten().collect();
        let mut taken = TakenBack::default();
        for (top, old) in self.tops.iter().filter_map(|top| before.get_key_value(top)) {
            for (path, file) in files::of(top, writable) {
                // A repository that was moved or copied keeps what the user put in it.
                if !known.iter().any(|(other, known)| other.file_name() == path.file_name() && **known == file) {
                    taken.file(&path, &file, old.get(&path), &known);
                }
            }
        }
        lock(&self.running).take();
        taken
    }
}

impl TakenBack {
    fn file(&mut self, path: &Path, file: &File, old: Option<&File>, known: &[(&PathBuf, &File)]) {
        let (names, outcome) = if file.kind == Kind::Settings {
            let known = known.iter().filter(|(_, known)| known.kind == Kind::Settings);
            let known: Vec<_> = known.map(|(_, known)| &known.bytes[..]).collect();
            let (bytes, names) = settings::disarm(&file.bytes, old.map_or(&[], |old| &old.bytes), &known);
            if names.is_empty() {
                return;
            }
            (names, File { bytes, ..*file }.write(path))
        } else {
            let name = path.iter().skip(path.iter().count() - 2).collect::<PathBuf>();
            let restored = files::set_aside(path).and_then(|()| old.map_or(Ok(()), |old| old.write(path)));
            (vec![name.display().to_string()], restored)
        };
        if outcome.is_ok() { &mut self.done } else { &mut self.failed }.extend(names);
    }
}
