//! A path inside a preopen that holds no links, and the WASI calls on it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::hidden::Hidden;
use crate::refusal::{PathProblem, Refusal};
use crate::text::printable;
use crate::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, OpenFlags, PathFlags,
};

/// No call follows a link: `resolve` has done that.
const NO_FOLLOW: PathFlags = PathFlags::empty();
/// A longer path is opened in steps, since systems limit the length of one.
const STEP_BYTES: usize = 1000;

pub struct Root {
    pub folder: Descriptor,
    /// Absolute, with no `/` at its end.
    pub path: String,
    /// What replies put before a path from here: nothing in the first workspace.
    pub shown: String,
    /// It is no workspace, and is there only to be read.
    pub read_only: bool,
    pub hidden: Hidden,
}

#[derive(Clone)]
pub struct Place {
    pub(in crate::workspace) root: Rc<Root>,
    /// From the root; empty for the root itself.
    pub path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A FIFO, a device or a socket.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub kind: Kind,
    pub size: u64,
    pub links: u64,
    /// In nanoseconds since 1970.
    pub modified: Option<u128>,
}

/// A file's size and time, which show that it is still the one that we left.
pub type Mark = (u64, Option<u128>);

impl Status {
    pub fn mark(self) -> Mark {
        (self.size, self.modified)
    }
}

impl Place {
    pub fn absolute(&self) -> String {
        if self.path.is_empty() && !self.root.path.is_empty() {
            return self.root.path.clone();
        }
        format!("{}/{}", self.root.path, self.path)
    }

    /// The path as replies give it.
    pub fn shown(&self) -> String {
        match (self.root.shown.trim_end_matches('/'), &self.path[..]) {
            ("", "") => if self.root.shown.is_empty() { "." } else { "/" }.into(),
            (root, "") => printable(root),
            (_, path) => printable(&[&self.root.shown, path].concat()),
        }
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Another path from the same root.
    pub fn at(&self, path: &str) -> Place {
        Place { root: Rc::clone(&self.root), path: path.to_owned() }
    }

    /// The root is its own parent.
    pub fn parent(&self) -> Place {
        self.at(self.path.rsplit_once('/').map_or("", |(parent, _)| parent))
    }

    pub fn join(&self, name: &str) -> Place {
        if self.path.is_empty() { self.at(name) } else { self.at(&format!("{}/{name}", self.path)) }
    }

    pub fn is_hidden(&self) -> bool {
        self.root.hidden.hides(&self.path)
    }

    pub fn refuse(&self, problem: PathProblem) -> Refusal {
        Refusal::Path { path: self.shown(), problem }
    }

    /// The refusal for a failed call on this place.
    pub fn failed(&self, error: ErrorCode) -> Refusal {
        self.refuse(if error == ErrorCode::Exist { PathProblem::ChangedMeanwhile } else { PathProblem::System(error) })
    }

    /// Absent if nothing is there.
    pub fn status(&self) -> Result<Option<Status>, ErrorCode> {
        status_in(&self.root.folder, self.for_wasi())
    }

    /// All that WASI tells of it.
    pub(in crate::workspace) fn stat(&self) -> Result<Option<DescriptorStat>, ErrorCode> {
        stat_in(&self.root.folder, self.for_wasi())
    }

    pub(in crate::workspace) fn mark(&self) -> Result<Option<Mark>, ErrorCode> {
        Ok(self.status()?.map(Status::mark))
    }

    /// Equal for two names of one file.
    pub(in crate::workspace) fn identity(&self) -> Result<u128, ErrorCode> {
        let hash = self.root.folder.metadata_hash_at(NO_FOLLOW, self.for_wasi())?;
        Ok(u128::from(hash.upper) << 64 | u128::from(hash.lower))
    }

    pub(in crate::workspace) fn open(&self, open: OpenFlags, access: DescriptorFlags) -> Result<Descriptor, ErrorCode> {
        let (mut folder, mut rest) = (None, self.for_wasi());
        while let Some(slash) = rest.get(..rest.floor_char_boundary(STEP_BYTES)).and_then(|step| step.rfind('/'))
            && rest.len() > STEP_BYTES
        {
            folder = Some(open_folder_in(folder.as_ref().unwrap_or(&self.root.folder), &rest[..slash])?);
            rest = &rest[slash + 1..];
        }
        folder.as_ref().unwrap_or(&self.root.folder).open_at(NO_FOLLOW, rest, open, access)
    }

    pub(in crate::workspace) fn open_folder(&self) -> Result<Descriptor, ErrorCode> {
        self.open(OpenFlags::DIRECTORY, DescriptorFlags::READ)
    }

    pub(in crate::workspace) fn open_to_change(&self) -> Result<Descriptor, ErrorCode> {
        self.open(OpenFlags::empty(), DescriptorFlags::READ | DescriptorFlags::WRITE)
    }

    pub(in crate::workspace) fn read_link(&self) -> Result<String, ErrorCode> {
        match self.path.contains('/') {
            true => self.parent().open_folder()?.readlink_at(self.name()),
            false => self.root.folder.readlink_at(&self.path),
        }
    }

    pub(in crate::workspace) fn make_folder(&self) -> Result<(), ErrorCode> {
        self.root.folder.create_directory_at(&self.path)
    }

    pub(in crate::workspace) fn remove_folder(&self) -> Result<(), ErrorCode> {
        self.root.folder.remove_directory_at(&self.path)
    }

    pub(in crate::workspace) fn rename(&self, to: &Place) -> Result<(), ErrorCode> {
        self.root.folder.rename_at(&self.path, &to.root.folder, &to.path)
    }

    /// Gives the file a second name. Fails with `exist` if that is taken.
    pub(in crate::workspace) fn link(&self, to: &Place) -> Result<(), ErrorCode> {
        self.root.folder.link_at(NO_FOLLOW, &self.path, &to.root.folder, &to.path)
    }

    /// Removes a file or link, if it is there. Tries twice, since nobody else will clear up.
    pub(in crate::workspace) fn remove(&self) -> Result<(), ErrorCode> {
        let remove = || match self.root.folder.unlink_file_at(&self.path) {
            Err(ErrorCode::NoEntry) => Ok(()),
            other => other,
        };
        remove().or_else(|_| remove())
    }

    fn for_wasi(&self) -> &str {
        if self.path.is_empty() { "." } else { &self.path }
    }
}

pub(in crate::workspace) fn status_in(folder: &Descriptor, path: &str) -> Result<Option<Status>, ErrorCode> {
    Ok(stat_in(folder, path)?.map(Status::from))
}

fn stat_in(folder: &Descriptor, path: &str) -> Result<Option<DescriptorStat>, ErrorCode> {
    match folder.stat_at(NO_FOLLOW, path) {
        Ok(stat) => Ok(Some(stat)),
        Err(ErrorCode::NoEntry | ErrorCode::NotDirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

pub(in crate::workspace) fn open_folder_in(folder: &Descriptor, path: &str) -> Result<Descriptor, ErrorCode> {
    folder.open_at(NO_FOLLOW, path, OpenFlags::DIRECTORY, DescriptorFlags::READ)
}

/// Writes all of `bytes`, however few each call takes.
pub(in crate::workspace) fn write_all(file: &Descriptor, mut bytes: &[u8], mut offset: u64) -> Result<(), ErrorCode> {
    // The host copies what it is given, and a copy of this size stays in the cache.
    const CHUNK_BYTES: usize = 256 << 10;
    while !bytes.is_empty() {
        let written = file.write(&bytes[..bytes.len().min(CHUNK_BYTES)], offset)?;
        bytes = bytes.get(written as usize..).filter(|_| written > 0).ok_or(ErrorCode::Io)?;
        offset += written;
    }
    Ok(())
}

pub(in crate::workspace) fn sync(file: &Descriptor) -> Result<(), ErrorCode> {
    match file.sync_data() {
        // Some filesystems have nothing to sync to.
        Err(ErrorCode::Unsupported | ErrorCode::Invalid) => Ok(()),
        other => other,
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        self.root.path == other.root.path && self.path == other.path
    }
}

impl From<DescriptorType> for Kind {
    fn from(kind: DescriptorType) -> Kind {
        match kind {
            DescriptorType::RegularFile => Kind::File,
            DescriptorType::Directory => Kind::Folder,
            DescriptorType::SymbolicLink => Kind::Link,
            _ => Kind::Special,
        }
    }
}

impl From<DescriptorStat> for Status {
    fn from(stat: DescriptorStat) -> Status {
        let modified = stat.data_modification_timestamp.map(nanoseconds);
        Status { kind: stat.type_.into(), size: stat.size, links: stat.link_count, modified }
    }
}

pub(in crate::workspace) fn nanoseconds(time: crate::wasi::clocks::wall_clock::Datetime) -> u128 {
    u128::from(time.seconds) * 1_000_000_000 + u128::from(time.nanoseconds)
}
