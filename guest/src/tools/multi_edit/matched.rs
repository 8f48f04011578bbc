//! The files that an entry's `glob` stands for.

use std::collections::BTreeMap;
use std::io::{self, Read};

use crate::refusal::Refusal;
use crate::search::Glob;
use crate::text::matching::{self, Mismatch, Replacement};
use crate::tools::edit::{Change, Edit};
use crate::workspace::{self, Draft, Form, Kind, Next, Place, Source, Workspace};

/// A larger file that matches the glob is not looked at, and the entry is refused.
const MOST_BYTES: u64 = 256 << 20;

pub struct Matched {
    glob: Glob,
    workspace: Place,
    /// Every unignored file that matches, and whether it holds the old text.
    on_disk: BTreeMap<String, bool>,
}

impl Matched {
    /// Looks at the disk, before the draft begins.
    pub fn new(workspace: &Workspace, edit: &Edit) -> Result<Matched, Refusal> {
        let Change::Replace(request) = edit.change()? else { unreachable!("an entry with a glob has an old text") };
        let (root, decoding) = (workspace.resolve(".")?.place, workspace.decoding(edit.encoding.as_deref())?);
        let (glob, mut on_disk, mut failure) = (Glob::new(&edit.path, &root, false)?, BTreeMap::new(), None);
        workspace::all(workspace, &root, &mut |entry| {
            if glob.excludes(entry) {
                return Next::Prune;
            } else if entry.kind == Kind::File && glob.admits(entry) {
                let source = entry.open().map(|reader| decoding.source(reader, &[entry.name]));
                match source.map_err(io::Error::other).and_then(|source| source_holds(source, request)) {
                    Ok(holds) => drop(on_disk.insert(entry.path.to_owned(), holds)),
                    Err(error) => failure = Some(root.at(entry.path).unreadable(error)),
                }
            }
            if failure.is_some() { Next::Stop } else { Next::Continue }
        });
        failure.map_or(Ok(Matched { glob, workspace: root, on_disk }), Err)
    }

    /// The absolute paths that held the old text on the disk.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.on_disk.iter().filter(|(_, holds)| **holds).map(|(path, _)| self.workspace.at(path).absolute())
    }

    /// The absolute paths that hold it after the entries before this one.
    pub fn paths_in(&self, draft: &Draft, edit: &Edit) -> Result<Vec<String>, Refusal> {
        let Change::Replace(request) = edit.change()? else { return Ok(Vec::new()) };
        let mut files = self.on_disk.clone();
        for (place, bytes, is_new_here) in draft.touched().filter(|(place, ..)| place.at("") == self.workspace) {
            if files.contains_key(&place.path) || (is_new_here && self.glob.admits_file(&place.path)) {
                let text = bytes.map(|bytes| draft.shown(place, bytes, edit.encoding.as_deref())).transpose()?;
                files.insert(place.path.clone(), text.is_some_and(|text| holds(&text, request)));
            }
        }
        let paths: Vec<_> =
            files.iter().filter(|(_, holds)| **holds).map(|(path, _)| self.workspace.at(path).absolute()).collect();
        match (files.len(), paths.len()) {
            (0, _) => Err(Refusal::Rule("no unignored file matches <glob>; check it. <find> takes the same globs.")),
            (_, 0) => {
                Err(Refusal::Rule("no file that matches <glob> holds <old_text>; check both. <grep> can look for it."))
            }
            _ => Ok(paths),
        }
    }
}

fn source_holds(mut source: Source, request: Replacement) -> io::Result<bool> {
    let mut text = Vec::new();
    if source.form()? != Form::Binary && source.text(0)?.take(MOST_BYTES).read_to_end(&mut text)? as u64 == MOST_BYTES {
        // It is then refused as too large, and not passed over in silence.
        return Ok(true);
    }
    Ok(holds(&text, request))
}

fn holds(text: &[u8], request: Replacement) -> bool {
    !matches!(matching::find(text, request), Err(Mismatch::Absent | Mismatch::InsideWords))
}
