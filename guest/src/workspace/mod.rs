//! The only code that calls WASI: resolve, read, walk, lock and save.

mod commit;
mod draft;
mod fs;
mod history;
mod open;
mod paths;
mod walk;

use std::rc::Rc;

pub use commit::{BLOCKED, BUSY};
pub use draft::Draft;
pub use fs::{Kind, Place, Reader, Status};
pub use history::{Difference, Summary, Undone};
pub use open::overwrite::Written;
pub use open::{Decoding, Document, Form, Opened, Source};
pub use walk::{Body, Branch, Entry, Event, Folder, Next, Node, Skipped, Tree, Walk, all, child, list, mark, tail};

use crate::note::Note;
use crate::wasi::filesystem::preopens;
use crate::wasi::filesystem::types::Descriptor;
use crate::{Imports, Settings};
use fs::hidden::Hidden;
use fs::place::Root;
use history::History;
use open::stamps::{Stamp, Stamps};

/// Stands for the host's current folder, under which a preopen with a relative name lies.
const CURRENT_FOLDER: &str = "/$PWD";

/// The preopened folders, and the rules for changing what is in them.
pub struct Workspace {
    roots: Vec<Rc<Root>>,
    aliases: Vec<(String, String)>,
    home: Option<String>,
    can_allow_read: bool,
    /// The name of the tool on offer that runs commands, which reach further.
    pub shell: Option<&'static str>,
    read_only: bool,
    atomic: bool,
    pub imports: Imports,
    max_file_bytes: usize,
    pub show_secrets: bool,
    /// The current call belongs to a conversation, which must have seen what it overwrites.
    pub in_conversation: bool,
    stamps: Stamps,
    notes: Vec<Note>,
    history: Option<History>,
}

impl Workspace {
    /// The error says which setting is wrong.
    pub fn new(settings: &Settings, imports: Imports) -> Result<Workspace, String> {
        let preopens = preopens::get_directories();
        let first = preopens.first().map(|(_, name)| normalize(name)).unwrap_or_default();
        let root = |(folder, name): (Descriptor, String)| {
            let path = normalize(&name);
            let shown = match paths::within(&first, &path) {
                Some("") => String::new(),
                inner => format!("{}/", inner.unwrap_or(&path)),
            };
            let read_only = settings.allow_read.iter().flatten().any(|folder| *folder == name);
            let hidden = Hidden::under(&path, &settings.hidden, &settings.unhidden);
            Rc::new(Root { folder, path, shown, read_only, hidden })
        };
        let roots: Vec<_> = preopens.into_iter().map(root).collect();
        Ok(Workspace {
            history: imports.store.map(|store| History::new(store, &roots, settings.conversation)),
            roots,
            aliases: settings.aliases.iter().map(|(alias, name)| (normalize(alias), normalize(name))).collect(),
            home: settings.home.clone(),
            can_allow_read: settings.allow_read.is_some(),
            shell: None,
            read_only: settings.read_only,
            atomic: settings.atomic,
            imports,
            max_file_bytes: settings.file_limit()?,
            show_secrets: settings.show_secrets,
            in_conversation: false,
            stamps: Stamps::default(),
            notes: Vec::new(),
        })
    }

    /// The workspaces' own folders.
    fn tops(&self) -> Vec<Place> {
        self.roots
            .iter()
            .filter(|root| !root.read_only)
            .map(|root| Place { root: Rc::clone(root), path: String::new() })
            .collect()
    }

    /// Adds a note to the current reply, or else to the next.
    pub fn note(&mut self, note: Note) {
        self.notes.push(note);
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }
}

/// A preopen's name as an absolute path with no `/` at its end, so that `/` itself is empty.
fn normalize(name: &str) -> String {
    let mut path = String::from(if name.starts_with('/') { "" } else { CURRENT_FOLDER });
    for part in name.split('/') {
        match part {
            "" | "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            _ => path.extend(["/", part]),
        }
    }
    path
}
