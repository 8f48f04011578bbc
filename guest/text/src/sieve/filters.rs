//! For each block of text, a table that can only prove that a needle is not in it.
//!
//! A filter has a bit set for the hash of every four bytes in its block, and of every six, whatever their case. With
//! four alone, a name made of common words passes eight times as many files. A filter is as small as leaves half of its
//! bits clear. Those of one size lie side by side, 64 to a slab, so that one word of memory answers for 64 blocks.

use memchr::memmem;

use super::needles::{self, Needles, STRAYS};

/// The most text that a filter should take.
pub const BLOCK_BYTES: usize = 32 << 10;
/// A block that ends inside a line must take this much more, for a needle that lies across its end.
pub const OVERLAP_BYTES: usize = needles::MOST_BYTES * STRAYS[0].0.len();

const SHORT: usize = 4;
const LONG: usize = 6;
const LEAST_BITS: usize = 64;
const MOST_BITS: usize = 1 << 17;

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
        Filters {
            slabs: Vec::new(),
            free: Default::default(),
            bytes_left: most_bytes,
            marks: vec![0; MOST_BITS].try_into().expect("it has that size"),
        }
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
        let hashes: Vec<Vec<usize>> = needles.texts.iter().map(|text| hashes_of_needle(text)).collect();
        let may_hold = |slab: &[u64], hashes: &[usize]| {
            let mut words = hashes.iter().map(|hash| slab[hash & (slab.len() - 1)]);
            words.try_fold(u64::MAX, |all, word| Some(all & word).filter(|&all| all != 0)).unwrap_or(0)
        };
        let passed = self.slabs.iter().map(|slab| hashes.iter().fold(0, |any, hashes| any | may_hold(slab, hashes)));
        (needles.shortest() >= SHORT).then(|| Passed(passed.collect()))
    }

    /// Fills in `marks`, and gives the size of the filter.
    fn mark(&mut self, block: &[u8]) -> usize {
        let mut size = (4 * block.len()).next_power_of_two().clamp(LEAST_BITS, MOST_BITS);
        self.marks[..size].fill(0);
        let mut mark_all = |text: &[u8]| {
            let mask = (size - 1) & (MOST_BITS - 1);
            hashes(text).for_each(|(short, long)| (self.marks[short & mask], self.marks[long & mask]) = (1, 1));
        };
        mark_all(block);
        without_strays(block).into_iter().for_each(|text| mark_all(&text));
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

/// The hashes of the last four and the last six bytes, at each byte.
fn hashes(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let hash = |gram: u64| (gram.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 44) as usize;
    let mut last = 0;
    text.iter().map(move |byte| {
        last = last << 8 | u64::from(byte | 0x20);
        (hash(last & ((1 << (8 * SHORT)) - 1)), hash(last & ((1 << (8 * LONG)) - 1)))
    })
}

/// The longer ones come first, as they rule out more.
fn hashes_of_needle(text: &[u8]) -> Vec<usize> {
    let long = hashes(text).skip(LONG - 1).map(|(_, long)| long);
    long.chain(hashes(text).skip(SHORT - 1).map(|(short, _)| short)).collect()
}

/// The text with its letter for each of the [`STRAYS`]. Absent if it has none.
fn without_strays(text: &[u8]) -> Option<Vec<u8>> {
    let has = |(stray, _): &(&str, u8)| memmem::find(text, stray.as_bytes()).is_some();
    STRAYS.iter().any(has).then(|| {
        let (mut plain, mut rest) = (Vec::new(), text);
        while let Some(&byte) = rest.first() {
            let stray = STRAYS.iter().find(|(stray, _)| rest.starts_with(stray.as_bytes()));
            plain.push(stray.map_or(byte, |(_, letter)| *letter));
            rest = &rest[stray.map_or(1, |(stray, _)| stray.len())..];
        }
        plain
    })
}
