//! For each block of text, a table that can only prove that a needle is not in it.
//!
//! A filter has a bit set for the hash of every four bytes in its block, whatever their case. It is as small as
//! leaves half of its bits clear. Filters of one size lie side by side, 64 to a slab, so that one word of memory
//! answers for 64 blocks.

use memchr::memmem;

use super::needles::{self, Needles, STRAYS};

/// The most text that a filter should take.
pub const BLOCK_BYTES: usize = 32 << 10;
/// A block that ends inside a line must take this much more, for a needle that lies across its end.
pub const OVERLAP_BYTES: usize = needles::MOST_BYTES;

const GRAM: usize = 4;
const LEAST_BITS: usize = 64;
const MOST_BITS: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Filter(u32);

pub struct Filters {
    slabs: Vec<Box<[u64]>>,
    /// Unused filters, by the logarithm of their size.
    free: [Vec<Filter>; MOST_BITS.ilog2() as usize + 1],
    bytes_left: usize,
    /// A byte for each bit of the filter being made.
    marks: Box<[u8; MOST_BITS]>,
}

/// The blocks that may hold a needle.
pub struct Passed(Vec<u64>);

impl Filters {
    pub fn new(most_bytes: usize) -> Filters {
        Filters { slabs: Vec::new(), free: Default::default(), bytes_left: most_bytes, marks: Box::new([0; MOST_BITS]) }
    }

    /// Absent if there is no room.
    pub fn add(&mut self, block: &[u8]) -> Option<Filter> {
        let size = self.mark(block);
        let free = &mut self.free[size.ilog2() as usize];
        if free.is_empty() {
            self.bytes_left = self.bytes_left.checked_sub(8 * size)?;
            free.extend((0..64).rev().map(|column| Filter(64 * self.slabs.len() as u32 + column)));
            self.slabs.push(vec![0; size].into());
        }
        let (filter @ Filter(number), marks) = (free.pop()?, &self.marks[..size]);
        for (word, &mark) in self.slabs[number as usize / 64].iter_mut().zip(marks) {
            *word = *word & !(1 << (number % 64)) | u64::from(mark) << (number % 64);
        }
        Some(filter)
    }

    pub fn remove(&mut self, filter: Filter) {
        self.free[self.slabs[filter.0 as usize / 64].len().ilog2() as usize].push(filter);
    }

    /// Absent if a needle is too short to rule anything out.
    pub fn sift(&self, needles: &Needles) -> Option<Passed> {
        let hashes: Vec<Vec<usize>> = needles.texts.iter().map(|text| hashes(text).collect()).collect();
        let may_hold = |slab: &[u64], hashes: &[usize]| {
            let mut words = hashes.iter().map(|hash| slab[hash & (slab.len() - 1)]);
            words.try_fold(u64::MAX, |all, word| Some(all & word).filter(|&all| all != 0)).unwrap_or(0)
        };
        let passed = self.slabs.iter().map(|slab| hashes.iter().fold(0, |any, hashes| any | may_hold(slab, hashes)));
        (needles.shortest() >= GRAM).then(|| Passed(passed.collect()))
    }

    /// Fills in `marks`, and gives the size of the filter.
    fn mark(&mut self, block: &[u8]) -> usize {
        if !block.is_ascii() && STRAYS.iter().any(|stray| memmem::find(block, stray.as_bytes()).is_some()) {
            self.marks[..LEAST_BITS].fill(1);
            return LEAST_BITS;
        }
        let mut size = (2 * block.len()).next_power_of_two().clamp(LEAST_BITS, MOST_BITS);
        self.marks[..size].fill(0);
        hashes(block).for_each(|hash| self.marks[hash & (size - 1) & (MOST_BITS - 1)] = 1);
        while size > LEAST_BITS {
            let (low, high) = self.marks[..size].split_at_mut(size / 2);
            let set: u32 = low.iter().zip(&*high).map(|(low, high)| u32::from(low | high)).sum();
            if 2 * set as usize > low.len() {
                break;
            }
            low.iter_mut().zip(high).for_each(|(low, high)| *low |= *high);
            size /= 2;
        }
        size
    }
}

impl Passed {
    #[inline]
    pub fn has(&self, Filter(number): Filter) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 != 0
    }
}

fn hashes(text: &[u8]) -> impl Iterator<Item = usize> {
    let hash = |gram: &[u8; GRAM]| {
        u64::from(u32::from_le_bytes(*gram) | 0x2020_2020).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40
    };
    text.array_windows().map(move |gram| hash(gram) as usize)
}
