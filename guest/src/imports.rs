//! What a host may offer beside WASI. The tools give right answers without any of it.

use crate::wasi::filesystem::types::{Descriptor, ErrorCode};

#[derive(Clone, Copy, Default)]
pub struct Imports {
    pub aids: Option<Aids>,
    pub staging: Option<Staging>,
    pub watcher: Option<fn() -> Box<dyn Watcher>>,
    pub ignore_files: Option<IgnoreFiles>,
    pub store: Option<Store>,
}

/// `wit/aids.wit` describes it.
#[derive(Clone, Copy)]
pub struct Aids {
    pub parse: fn(&str, &str) -> Aided<Option<Fault>>,
    pub shrink: fn(&[u8], u32, u32) -> Aided<Vec<u8>>,
}

/// A line and a message.
pub type Fault = (u32, String);
pub type Aided<T> = Result<T, Unaided>;

pub enum Unaided {
    Failed,
    Loading,
}

/// `wit/staging.wit` describes it.
#[derive(Clone, Copy)]
pub struct Staging {
    pub make_private_folder: fn(&Descriptor, &str) -> Result<(), ErrorCode>,
    pub create_private: fn(&Descriptor, &str) -> Result<Descriptor, ErrorCode>,
    pub make_link: fn(&Descriptor, &str, &str) -> Result<(), ErrorCode>,
    pub set_mode: fn(&Descriptor, u32) -> Result<(), ErrorCode>,
    pub imitate: fn(&Descriptor, &Descriptor) -> Result<bool, ErrorCode>,
    pub start_sync: fn(&Descriptor),
    pub check_writable: fn(&Descriptor, &str) -> Result<(), ErrorCode>,
    pub has_writer: fn(&Descriptor, &str) -> bool,
    pub caller: fn() -> String,
    pub is_running: fn(&str) -> Option<bool>,
    pub cancelled: fn() -> bool,
    pub commit: fn(),
}

/// `wit/changes.wit` describes it.
pub trait Watcher {
    fn watch(&self, folder: &Descriptor) -> Option<u32>;
    fn forget(&self, folder: u32);
    fn drain(&self) -> Option<Vec<(u32, String)>>;
}

/// `wit/ignore-files.wit` describes it.
#[derive(Clone, Copy)]
pub struct IgnoreFiles {
    pub read: fn(&str, u32) -> Result<Vec<u8>, ErrorCode>,
    pub global: fn(&str, u32) -> Result<Vec<u8>, ErrorCode>,
}

/// `wit/store.wit` describes it.
#[derive(Clone, Copy)]
pub struct Store {
    pub capacity: u64,
    pub open: fn(&str) -> Result<Descriptor, ErrorCode>,
    pub inspect: fn(&Descriptor, &str) -> Result<Option<Facts>, ErrorCode>,
    pub repositories: fn() -> Vec<(Descriptor, String)>,
    pub revive: fn(&str) -> Result<Descriptor, ErrorCode>,
    pub staging: Staging,
}

pub struct Facts {
    pub mode: u32,
    pub size: u64,
    pub identity: u64,
    pub modified: u64,
    pub changed: u64,
    pub target: Option<String>,
}
