//! Picks the few parts of a file that are worth comparing closely with a wanted text.
//!
//! A gram is a run of 4 or 8 bytes. Each part of the file scores for the wanted text's grams that it
//! holds, the rare ones most. A large file is only sampled: a run that both share has many grams.

use std::cmp::Reverse;
use std::ops::Range;

const MOST_PARTS: usize = 8;
/// About this many places are looked at to learn which grams are common, and four times as many to score.
const SAMPLES: usize = 1 << 16;

/// The likeliest part is first. Each has room for lines that the wanted text left out.
pub fn likely_parts(text: &[u8], wanted: &[u8]) -> Vec<Range<usize>> {
    let grams = Grams::of(wanted);
    let mut counts = vec![1u32; grams.slots.len()];
    grams.find(text, text.len() / SAMPLES, |_, slot| counts[slot] += 1);

    let shift = wanted.len().max(64).next_power_of_two().ilog2();
    let mut scores = vec![0u64; (text.len() >> shift) + 2];
    let mut last_block = vec![usize::MAX; grams.slots.len()];
    grams.find(text, (text.len() / (4 * SAMPLES)).min((wanted.len() / 8).max(3)), |at, slot| {
        if std::mem::replace(&mut last_block[slot], at >> shift) != at >> shift {
            scores[at >> shift] += u64::from(u32::MAX / counts[slot]);
        }
    });

    // The wanted text is no longer than a block, so two blocks hold it wherever it begins.
    let pairs = || scores.array_windows().map(|[a, b]| a + b).zip(0usize..);
    let best = pairs().map(|(score, _)| score).max().unwrap_or(0);
    let mut good: Vec<_> = pairs().filter(|&(score, _)| score > best / 3).collect();
    let (mut parts, margin) = (Vec::new(), wanted.len() + 512);
    while parts.len() < MOST_PARTS
        && let Some(&(_, block)) = good.iter().min_by_key(|&&(score, _)| Reverse(score))
    {
        parts.push((block << shift).saturating_sub(margin)..text.len().min(((block + 2) << shift) + margin));
        good.retain(|&(_, other)| other.abs_diff(block) > 1);
    }
    parts
}

/// A hash table in which a later gram takes the slot of an earlier one.
struct Grams {
    slots: Vec<u64>,
    /// Bits that are set in every gram: those of case, and of the bytes past its end.
    ignored: u64,
}

impl Grams {
    fn of(wanted: &[u8]) -> Grams {
        let size = if wanted.len() < 96 { 4 } else { 8 };
        let ignored = 0x2020_2020_2020_2020 | u64::MAX.unbounded_shl(8 * size as u32);
        let mut grams = Grams { slots: vec![0; (16 * wanted.len()).min(1 << 16).next_power_of_two()], ignored };
        // Indentation is everywhere, and often wrong.
        for bytes in wanted.windows(size).filter(|bytes| !bytes.starts_with(b"  ")) {
            let (gram, slot) = grams.at(bytes);
            grams.slots[slot] = gram;
        }
        grams
    }

    /// The gram that `bytes` begin with, and its slot.
    #[inline]
    fn at(&self, bytes: &[u8]) -> (u64, usize) {
        let padded = || std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
        let gram = u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)) | self.ignored;
        (gram, (gram.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as usize & (self.slots.len() - 1))
    }

    /// Gives the position and slot of each gram that is found, looking about every `step` bytes.
    fn find(&self, text: &[u8], step: usize, mut found: impl FnMut(usize, usize)) {
        // An odd step is less likely to keep time with lines of one length.
        for at in (0..text.len()).step_by(step | 1) {
            let (gram, slot) = self.at(&text[at..]);
            if self.slots[slot] == gram {
                found(at, slot);
            }
        }
    }
}
