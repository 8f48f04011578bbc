//! A draft's files and their names, and the change set that they come to.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::workspace::Place;
use crate::workspace::commit::{Change, Content, New, Original};

#[derive(Default)]
pub struct Changes {
    pub files: Vec<FileChange>,
    /// What each absolute path that was touched will hold: one of `files`, or nothing.
    pub names: BTreeMap<String, (Place, Option<usize>)>,
    /// What those paths hold on the disk.
    pub olds: BTreeMap<String, Rc<Original>>,
}

pub struct FileChange {
    /// Absent for a new file.
    pub original: Option<Rc<Original>>,
    /// Absent until it is changed.
    pub content: Option<Vec<u8>>,
}

impl Changes {
    /// Leaves out the paths that end as they began.
    pub fn finish(self) -> Vec<Change> {
        let Changes { mut files, names, mut olds } = self;
        let mut names_left = vec![0; files.len()];
        names.values().filter_map(|name| name.1).for_each(|index| names_left[index] += 1);
        let change = |(path, (place, index)): (String, (Place, Option<usize>))| {
            let old = olds.remove(&path);
            let Some(index) = index else { return Some(Change { place, old: Some(old?), new: New::Nothing }) };
            let FileChange { original, content } = &mut files[index];
            names_left[index] -= 1;
            let new = match if names_left[index] == 0 { content.take() } else { content.clone() } {
                Some(bytes) => New::File { content: Content::Bytes(bytes), mode: None, like: original.clone() },
                None => {
                    let is_elsewhere =
                        |file: &Rc<Original>| old.as_ref().is_none_or(|old| old.identity != file.identity);
                    New::Moved(original.clone().filter(is_elsewhere)?)
                }
            };
            Some(Change { place, old, new })
        };
        names.into_iter().filter_map(change).collect()
    }
}

impl FileChange {
    /// What it will hold, or only the start of that if it is not [whole](FileChange::is_whole).
    pub fn bytes(&self) -> &[u8] {
        self.content.as_deref().or(self.original.as_ref().map(|original| &original.bytes[..])).unwrap_or_default()
    }

    pub fn is_whole(&self) -> bool {
        self.content.is_some() || self.original.as_deref().is_none_or(Original::is_whole)
    }
}
