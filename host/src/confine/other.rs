//! Stands in for `linux.rs` on systems that cannot confine.

use std::io;
use std::path::PathBuf;

pub struct Restrictions;

impl Restrictions {
    pub fn new(_writable: &[PathBuf]) -> Result<Restrictions, String> {
        Err("it needs Linux".to_owned())
    }

    pub fn enter(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
