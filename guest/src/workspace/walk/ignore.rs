//! Which ignore files are in force in a folder: git's, and ripgrep's `.ignore`.

use std::rc::Rc;

use super::ignore_file::{Bytes, File, MOST_BYTES, Source, by_precedence, spare_root};
use crate::imports::IgnoreFiles;
use crate::text::printable;
use crate::wasi::filesystem::types::{Descriptor, ErrorCode};
use crate::workspace::fs::place::status_in;
use crate::workspace::paths::within;
use crate::workspace::{Kind, Place, Reader, normalize};

const NAMED: [(Source, &str); 2] = [(Source::Ignore, ".ignore"), (Source::Gitignore, ".gitignore")];

#[derive(Clone)]
pub struct Rules {
    obeyed: bool,
    outside: Option<IgnoreFiles>,
    /// In order of precedence: by source, then the deepest first.
    files: Rc<[Rc<File>]>,
}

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
            files.extend(here.map(|file| file.above(&path[slash + 1..])));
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
        self.files.len() == other.files.len()
            && self.files.iter().zip(&*other.files).all(|(a, b)| Rc::ptr_eq(a, b) || a == b)
    }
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
