//! One ignore file, and where it stands.

use std::borrow::Borrow;
use std::cell::OnceCell;

use super::patterns::Patterns;
use crate::wasi::filesystem::types::ErrorCode;

pub const MOST_BYTES: usize = 16 << 20;
/// A name that only a pattern which covers everything matches.
pub const ANY_NAME: &str = "\u{1}";

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Ignore,
    Gitignore,
    Exclude,
    Global,
}

pub struct File {
    pub source: Source,
    /// A path from the root is one from this file's folder once it loses `depth` bytes and gains `prefix`.
    pub depth: usize,
    prefix: String,
    /// The error names a file that cannot be used.
    pub text: Result<String, String>,
    /// Parsed on first use, since a file is often read only to see whether it has changed.
    patterns: OnceCell<Patterns>,
}

pub type Bytes = Result<Vec<u8>, ErrorCode>;

impl PartialEq for File {
    fn eq(&self, other: &File) -> bool {
        (self.source, self.depth, &self.prefix, &self.text) == (other.source, other.depth, &other.prefix, &other.text)
    }
}

impl File {
    /// Absent if there is no such file.
    pub fn new(source: Source, bytes: Bytes, name: impl FnOnce() -> String) -> Option<File> {
        let text = match bytes {
            Ok(bytes) if bytes.len() <= MOST_BYTES => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
            Ok(_) => Err(format!("{} (over {} MiB)", name(), MOST_BYTES >> 20)),
            Err(ErrorCode::NoEntry | ErrorCode::NotDirectory | ErrorCode::IsDirectory) => return None,
            Err(ErrorCode::Loop) => Err(format!("{} (a link, which git does not follow)", name())),
            Err(_) => Err(format!("{} (unreadable)", name())),
        };
        Some(File { source, depth: 0, prefix: String::new(), text, patterns: OnceCell::new() })
    }

    /// For a file above the root, which has this path from the file's folder.
    pub fn above(self, root: &str) -> File {
        File { prefix: format!("{root}/"), ..self }
    }

    fn patterns(&self) -> &Patterns {
        self.patterns.get_or_init(|| Patterns::parse(self.text.as_deref().unwrap_or_default()))
    }

    pub fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        match &self.prefix[..] {
            "" => self.patterns().verdict(&path[self.depth..], is_folder),
            prefix => self.patterns().verdict(&[prefix, path].concat(), is_folder),
        }
    }
}

/// Puts files that have the deepest first in their order of precedence.
pub fn by_precedence<F: Borrow<File>>(files: &[F]) -> impl Iterator<Item = &F> {
    let sources = [Source::Ignore, Source::Gitignore, Source::Exclude, Source::Global];
    sources.into_iter().flat_map(move |source| files.iter().filter(move |&file| file.borrow().source == source))
}

/// If these files from above hide the root, which lies at `root` in their repository, drops the patterns that do.
pub fn spare_root(mut files: Vec<File>, root: &str) -> Vec<File> {
    let inside = format!("{root}/{ANY_NAME}");
    let folders: Vec<&str> = inside.match_indices('/').map(|(slash, _)| &inside[..slash]).chain([&*inside]).collect();
    let lost = |file: &File| root.len() + 1 - file.prefix.len();
    let hide = |folder: &&str| {
        by_precedence(&files).find_map(|file| file.patterns().verdict(folder.get(lost(file)..)?, true)).unwrap_or(false)
    };
    // `data/*` hides the folder `data`, unless something in it is taken back.
    let spared = usize::from(files.iter().any(|file| file.patterns().take_any_back()));
    if folders[..folders.len() - spared].iter().any(hide) {
        for file in &mut files {
            let folders: Vec<&str> = folders.iter().filter_map(|folder| folder.get(lost(file)..)).collect();
            file.patterns = file.patterns().sparing(&folders).into();
        }
    }
    files
}
