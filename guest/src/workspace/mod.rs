//! The only code that calls WASI: resolve, read, walk, lock and save.

mod commit;
mod draft;
mod fs;
mod open;
mod paths;
mod walk;

use std::rc::Rc;

pub use commit::{BLOCKED, BUSY};
pub use draft::{Document, Draft};
pub use fs::{Kind, Place, Reader, Status};
pub use open::stamps::{Stamp, Stamps};
pub use walk::{Entry, Next, Piece, Skipped, Walk, list};

use crate::wasi::filesystem::preopens;
use crate::wasi::filesystem::types::Descriptor;
use crate::{Imports, Settings};
use fs::place::Root;

/// Stands for the host's current folder, under which a preopen with a relative name lies.
const CURRENT_FOLDER: &str = "/$PWD";

/// The preopened folders, and the rules for changing what is in them.
pub struct Workspace {
    roots: Vec<Rc<Root>>,
    aliases: Vec<(String, String)>,
    home: Option<String>,
    read_only: bool,
    atomic: bool,
    imports: Imports,
    pub max_file_bytes: usize,
    pub stamps: Stamps,
}

impl Workspace {
    pub fn open(settings: &Settings, max_file_bytes: usize, stamps: Stamps) -> Workspace {
        let preopens = preopens::get_directories();
        let first = preopens.first().map(|(_, name)| normalize(name)).unwrap_or_default();
        let root = |(folder, name): (Descriptor, String)| {
            let path = normalize(&name);
            let shown = match paths::within(&first, &path) {
                Some("") => String::new(),
                inner => format!("{}/", inner.unwrap_or(&path)),
            };
            Rc::new(Root { folder, path, shown })
        };
        Workspace {
            roots: preopens.into_iter().map(root).collect(),
            aliases: settings.aliases.iter().map(|(alias, name)| (normalize(alias), normalize(name))).collect(),
            home: settings.home.clone(),
            read_only: settings.read_only,
            atomic: settings.atomic,
            imports: settings.imports,
            max_file_bytes,
            stamps,
        }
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
