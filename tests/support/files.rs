//! Scratch workspaces: laying files in them, and recording what they hold.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::Mode;
use serde_json::Value;

/// A folder that holds an empty workspace, and is removed when dropped.
///
/// It lies outside `/tmp`, since a confined command may write anywhere there.
pub struct Scratch {
    /// The workspace's parent, with links resolved.
    pub root: PathBuf,
    /// The workspace: `root/ws`.
    pub ws: PathBuf,
    _folder: tempfile::TempDir,
}

/// Every file, link and empty folder, by its path from the workspace.
pub type Snapshot = BTreeMap<String, Entry>;

/// A file's type and mode, and its bytes or a link's target.
#[derive(Clone, PartialEq, Eq)]
pub struct Entry {
    pub mode: u32,
    pub bytes: Vec<u8>,
}

impl Scratch {
    /// A workspace with `files` in it, given as a scenario gives them: `json!({"src/a.txt": "text"})`.
    pub fn new(files: Value) -> Scratch {
        // Tests expect new files to have mode 644, and the processes that they start inherit this.
        rustix::process::umask(Mode::from_raw_mode(0o022));
        crate::state::folder();
        let folder = tempfile::Builder::new().prefix("drawknife-").tempdir_in("/var/tmp").unwrap();
        let root = folder.path().canonicalize().unwrap();
        let scratch = Scratch { ws: root.join("ws"), root, _folder: folder };
        fs::create_dir(&scratch.ws).unwrap();
        scratch.lay(&files);
        scratch
    }

    /// Writes `files` in their order, making folders.
    pub fn lay(&self, files: &Value) {
        for (name, spec) in files.as_object().into_iter().flatten() {
            let path = self.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            if let Some(target) = spec["symlink"].as_str() {
                std::os::unix::fs::symlink(target, path).unwrap();
            } else if let Some(other) = spec["hardlink"].as_str() {
                fs::hard_link(self.path(other), path).unwrap();
            } else if spec["fifo"] == true {
                assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
            } else {
                fs::write(&path, content(spec)).unwrap();
                if let Some(mode) = mode(spec) {
                    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
                }
            }
        }
    }

    /// The absolute path of `name`. `../x` lies beside the workspace.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("../").map_or_else(|| self.ws.join(name), |beside| self.root.join(beside))
    }

    /// A file's text.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    /// A file's permission bits.
    pub fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().mode() & 0o7777
    }

    /// The paths in a snapshot, sorted.
    pub fn names(&self) -> Vec<String> {
        self.snapshot().into_keys().collect()
    }

    /// What lies in the workspace and beside it.
    pub fn snapshot(&self) -> Snapshot {
        let mut found = Snapshot::new();
        self.record(&self.root, &mut found);
        found
    }

    /// Fails unless the files are those of `before`, changed as a scenario's `after` says.
    #[track_caller]
    pub fn assert_changes(&self, before: &Snapshot, after: &Value) {
        let mut expected = before.clone();
        for (name, spec) in after.as_object().into_iter().flatten() {
            let old = expected.remove(name);
            if !spec.is_null() {
                const REGULAR: u32 = 0o100_000;
                let kept = old.map_or(REGULAR | 0o644, |entry| entry.mode);
                let mode = mode(spec).map_or(kept, |mode| REGULAR | mode);
                expected.insert(name.clone(), Entry { mode, bytes: content(spec) });
            }
        }
        let actual = self.snapshot();
        for name in expected.keys().chain(actual.keys()) {
            let (expected, actual) = (expected.get(name), actual.get(name));
            assert!(expected == actual, "{name}: expected {expected:?}, found {actual:?}");
        }
    }

    fn record(&self, path: &Path, found: &mut Snapshot) {
        let status = fs::symlink_metadata(path).unwrap();
        let mut bytes = Vec::new();
        if status.is_dir() {
            let children: Vec<_> = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
            if !children.is_empty() || path == self.ws {
                return children.iter().for_each(|child| self.record(child, found));
            }
        } else if status.is_symlink() {
            bytes = fs::read_link(path).unwrap().into_os_string().into_vec();
        } else if status.is_file() {
            bytes = fs::read(path).unwrap();
        }
        let beside = |_| Path::new("..").join(path.strip_prefix(&self.root).unwrap());
        let name = path.strip_prefix(&self.ws).map_or_else(beside, Path::to_owned);
        found.insert(name.to_string_lossy().into_owned(), Entry { mode: status.mode(), bytes });
    }
}

/// The bytes that a scenario's file spec stands for.
pub fn content(spec: &Value) -> Vec<u8> {
    if let Some(hex) = spec["hex"].as_str() {
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
    } else if let Some(parts) = spec["repeat"].as_array() {
        let spell = |part: &Value| part[0].as_str().unwrap().repeat(part[1].as_u64().unwrap() as usize);
        parts.iter().map(spell).collect::<String>().into()
    } else {
        spec.as_str().or(spec["text"].as_str()).unwrap_or_else(|| panic!("not a file spec: {spec}")).into()
    }
}

fn mode(spec: &Value) -> Option<u32> {
    spec["mode"].as_str().map(|octal| u32::from_str_radix(octal, 8).unwrap())
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let start = &self.bytes[..self.bytes.len().min(300)];
        write!(f, "mode {:o}, {} bytes \"{}\"", self.mode, self.bytes.len(), start.escape_ascii())
    }
}
