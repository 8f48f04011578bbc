//! What a host may offer beside WASI. The tools give right answers without any of it.

use crate::wasi::filesystem::types::{Descriptor, ErrorCode};

#[derive(Clone, Copy, Default)]
pub struct Imports {
    pub staging: Option<Staging>,
}

/// `wit/staging.wit` describes it.
#[derive(Clone, Copy)]
pub struct Staging {
    pub create: fn(&Descriptor, &str) -> Result<(), ErrorCode>,
    pub imitate: fn(&Descriptor, &str, &str) -> Result<bool, ErrorCode>,
    pub commit: fn(),
}
