//! Stops a parser that runs long, on hosts that cannot interrupt one.
//!
//! A parser is slow when it backtracks, and it builds nodes on each try. So the bytes that it has
//! allocated, freed or not, stand in for a clock.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BYTES_TO_START: usize = 32 << 20;
const BYTES_FOR_EACH_BYTE: usize = 1000;
const UNLIMITED: usize = usize::MAX;

static LEFT: AtomicUsize = AtomicUsize::new(UNLIMITED);

/// Traps if `work` allocates more than any real text of that length needs.
pub fn for_text<T>(length: usize, work: impl FnOnce() -> T) -> T {
    LEFT.store(length.saturating_mul(BYTES_FOR_EACH_BYTE).saturating_add(BYTES_TO_START), Relaxed);
    let result = work();
    LEFT.store(UNLIMITED, Relaxed);
    result
}

fn spend(bytes: usize) {
    let left = LEFT.load(Relaxed);
    if left != UNLIMITED {
        LEFT.store(left.checked_sub(bytes).unwrap_or_else(|| std::process::abort()), Relaxed);
    }
}

struct Rationed;

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

// SAFETY: every call goes on to the system's allocator as it came.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        spend(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        spend(size);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
