//! A bound on memory, which several instances may share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use wasmtime::{ResourceLimiter, Result};

/// The bytes that are left.
#[derive(Clone)]
pub struct Bound(Arc<AtomicUsize>);

/// One instance's part of a [`Bound`], given back when it is dropped.
pub struct Share {
    bound: Bound,
    pub bytes: usize,
}

impl Bound {
    pub fn new(bytes: usize) -> Bound {
        Bound(Arc::new(bytes.into()))
    }

    pub fn share(&self) -> Share {
        Share { bound: self.clone(), bytes: 0 }
    }
}

impl ResourceLimiter for Share {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        let more = desired - current;
        let fits =
            self.bound.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(more)).is_ok();
        self.bytes += if fits { more } else { 0 };
        Ok(fits)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> Result<bool> {
        Ok(true)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.bound.0.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
