//! Which ignore files are in force in a folder: git's, and ripgrep's `.ignore`.

use std::borrow::Borrow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::patterns::Patterns;
use crate::imports::IgnoreFiles;
use crate::text::printable;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::status_in;
use crate::workspace::paths::within;
use crate::workspace::{Kind, Place, Reader, normalize};

const MOST_BYTES: usize = 16 << 20;
const NAMED: [(Source, &str); 2] = [(Source::Ignore, ".ignore"), (Source::Gitignore, ".gitignore")];

/// A name that only a pattern which covers everything matches.
pub const ANY_NAME: &str = "\u{1}";

#[derive(Clone)]
pub struct Rules {
    obeyed: bool,
    outside: Option<IgnoreFiles>,
    /// In order of precedence: by source, then the deepest first.
    files: Rc<[Rc<File>]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Ignore,
    Gitignore,
    Exclude,
    Global,
}

struct File {
    source: Source,
    /// A path from the root is one from this file's folder once it loses `depth` bytes and gains `prefix`.
    depth: usize,
    prefix: String,
    /// The error names a file that cannot be used.
    text: Result<String, String>,
    /// Parsed on first use, since a file is often read only to see whether it has changed.
    patterns: OnceCell<Patterns>,
}

type Bytes = Result<Vec<u8>, ErrorCode>;

impl Rules {
    /// The rules outside a root, which ignore nothing. Unless they are `obeyed`, none are ever added.
    pub fn new(obeyed: bool, outside: Option<IgnoreFiles>) -> Rules {
        Rules { obeyed, outside, files: Rc::new([]) }
    }

    pub fn are_obeyed(&self) -> bool {
        self.obeyed
    }

    /// Whether an entry of this name may bring rules to its folder.
    pub fn are_in(name: &str) -> bool {
        matches!(name, ".ignore" | ".gitignore" | ".git")
    }

    /// The rules in `place`, given those of the folder that holds it.
    pub fn enter(&self, place: &Place, folder: &Descriptor) -> Rules {
        if !self.obeyed {
            return self.clone();
        }
        let depth = if place.path.is_empty() { 0 } else { place.path.len() + 1 };
        let own = |(source, name)| File::new(source, read_in(folder, name), || place.join(name).shown());
        let mut files: Vec<File> = NAMED.into_iter().filter_map(own).collect();
        let repository = self.repository(place, &place.absolute());
        let is_top = repository.is_some();
        files.extend(repository.into_iter().flatten());
        files.iter_mut().for_each(|file| file.depth = depth);
        if place.path.is_empty() && !is_top {
            files.extend(self.above(place));
        }
        let inherited = self.files.iter().filter(|file| !is_top || file.source == Source::Ignore).cloned();
        let files: Vec<_> = files.into_iter().map(Rc::new).chain(inherited).collect();
        Rules { files: by_precedence(&files).cloned().collect(), ..*self }
    }

    /// `path` is from the root, and lies in the folder last entered or under it.
    pub fn ignore(&self, path: &str, is_folder: bool) -> bool {
        self.files.iter().find_map(|file| file.verdict(path, is_folder)).unwrap_or(false)
    }

    /// The files that should apply here and cannot be used.
    pub fn unusable(&self) -> impl Iterator<Item = &String> {
        self.files.iter().filter_map(|file| file.text.as_ref().err())
    }

    /// The files above a root, up to its repository's top, less what would hide the root itself.
    fn above(&self, root: &Place) -> Vec<File> {
        let (path, mut files) = (root.absolute(), Vec::new());
        for (slash, _) in path.rmatch_indices('/').filter(|_| self.outside.is_some()) {
            let folder = &path[..slash];
            let named = NAMED.map(|(source, name)| self.load(source, root, &format!("{folder}/{name}")));
            let repository = self.repository(root, folder);
            let is_top = repository.is_some();
            let here = named.into_iter().flatten().chain(repository.into_iter().flatten());
            files.extend(here.map(|file| File { prefix: format!("{}/", &path[slash + 1..]), ..file }));
            if is_top {
                return spare_root(files, &path[slash + 1..]);
            }
        }
        Vec::new()
    }

    /// The files that cover a whole repository, if `folder` is the top of one.
    fn repository(&self, root: &Place, folder: &str) -> Option<Vec<File>> {
        let follow = |from: &str, to: &[u8]| {
            let to = String::from_utf8_lossy(to.strip_prefix(b"gitdir:").unwrap_or(to).trim_ascii());
            normalize(&if to.starts_with('/') { to.into() } else { format!("{from}/{to}") })
        };
        let dot_git = normalize(&format!("{folder}/.git"));
        let git = match self.read(root, &dot_git) {
            // A submodule or a worktree. A worktree shares its main repository's files.
            Ok(pointer) => {
                let own = follow(folder, &pointer);
                self.read(root, &format!("{own}/commondir")).map_or_else(|_| own.clone(), |main| follow(&own, &main))
            }
            Err(ErrorCode::IsDirectory | ErrorCode::Loop) => dot_git,
            Err(_) => return None,
        };
        let global = self.outside.map_or(Err(ErrorCode::NoEntry), |host| (host.global)(&git, MOST_BYTES as u32 + 1));
        let global = File::new(Source::Global, global, || "git's global one".into());
        Some(self.load(Source::Exclude, root, &format!("{git}/info/exclude")).into_iter().chain(global).collect())
    }

    fn load(&self, source: Source, root: &Place, path: &str) -> Option<File> {
        let name = || within(&root.root.path, path).map_or_else(|| printable(path), |path| root.at(path).shown());
        File::new(source, self.read(root, path), name)
    }

    fn read(&self, root: &Place, absolute: &str) -> Bytes {
        let inside = within(&root.root.path, absolute).map(|path| read_in(&root.root.folder, path));
        match (inside, self.outside) {
            // WASI refuses a path on which a link leads out of the root.
            (None | Some(Err(ErrorCode::NotPermitted)), Some(host)) => (host.read)(absolute, MOST_BYTES as u32 + 1),
            (inside, _) => inside.unwrap_or(Err(ErrorCode::NoEntry)),
        }
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Rules) -> bool {
        let same = |(a, b): (&Rc<File>, &Rc<File>)| {
            Rc::ptr_eq(a, b) || (a.source, a.depth, &a.prefix, &a.text) == (b.source, b.depth, &b.prefix, &b.text)
        };
        self.files.len() == other.files.len() && self.files.iter().zip(&*other.files).all(same)
    }
}

impl File {
    /// Absent if there is no such file.
    fn new(source: Source, bytes: Bytes, name: impl FnOnce() -> String) -> Option<File> {
        let text = match bytes {
            Ok(bytes) if bytes.len() <= MOST_BYTES => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
            Ok(_) => Err(format!("{} (over {} MiB)", name(), MOST_BYTES >> 20)),
            Err(ErrorCode::NoEntry | ErrorCode::NotDirectory | ErrorCode::IsDirectory) => return None,
            Err(ErrorCode::Loop) => Err(format!("{} (a link, which git does not follow)", name())),
            Err(_) => Err(format!("{} (unreadable)", name())),
        };
        Some(File { source, depth: 0, prefix: String::new(), text, patterns: OnceCell::new() })
    }

    fn patterns(&self) -> &Patterns {
        self.patterns.get_or_init(|| Patterns::parse(self.text.as_deref().unwrap_or_default()))
    }

    fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        match &self.prefix[..] {
            "" => self.patterns().verdict(&path[self.depth..], is_folder),
            prefix => self.patterns().verdict(&[prefix, path].concat(), is_folder),
        }
    }
}

/// Puts files that have the deepest first in their order of precedence.
fn by_precedence<F: Borrow<File>>(files: &[F]) -> impl Iterator<Item = &F> {
    let sources = [Source::Ignore, Source::Gitignore, Source::Exclude, Source::Global];
    sources.into_iter().flat_map(move |source| files.iter().filter(move |&file| file.borrow().source == source))
}

/// If these files from above hide the root, which lies at `root` in their repository, drops the patterns that do.
fn spare_root(mut files: Vec<File>, root: &str) -> Vec<File> {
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

fn read_in(folder: &Descriptor, path: &str) -> Bytes {
    // Opening a FIFO would block.
    let status = status_in(folder, path)?.ok_or(ErrorCode::NoEntry)?;
    match status.kind {
        Kind::File => Reader::open_in(folder, path)?.take_bytes(status.size, MOST_BYTES + 1).or(Err(ErrorCode::Io)),
        Kind::Folder => Err(ErrorCode::IsDirectory),
        Kind::Link => Err(ErrorCode::Loop),
        Kind::Special => Err(ErrorCode::Invalid),
    }
}
