//! Where each of many runs of lines last begins in a text, by hash. It spares each hunk of a long patch a search of
//! all the rest of the file to show that it is unique.

use std::collections::{BTreeSet, HashMap};

use xxhash_rust::xxh3::xxh3_64;

const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

pub struct LastStarts(HashMap<u64, Option<usize>>);

impl LastStarts {
    /// Takes one pass over the lines for each length that a run has.
    pub fn new<'a>(text: &[u8], runs: impl Iterator<Item = Vec<&'a str>>) -> LastStarts {
        let (mut starts, mut lengths, mut openings) = (HashMap::new(), BTreeSet::new(), vec![false; 1 << 18]);
        let slot = |line: &[u8]| xxh3_64(line) as usize % (1 << 18);
        for run in runs.filter(|run| !run.is_empty()) {
            starts.insert(hash(&run), None);
            lengths.insert(run.len());
            openings[slot(run[0].as_bytes())] = true;
        }
        // The hash of all before each line, and the lines at which some run may begin.
        let (mut before, mut candidates, mut at) = (vec![0], Vec::new(), 0);
        for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
            before.push(extend(before[index], line));
            candidates.extend(openings[slot(line)].then_some((index, at)));
            at += line.len() + 1;
        }
        for length in lengths {
            let shift = BASE.wrapping_pow(length as u32);
            for &(index, at) in candidates.iter().take_while(|(index, _)| index + length < before.len()) {
                if let Some(last) =
                    starts.get_mut(&before[index + length].wrapping_sub(before[index].wrapping_mul(shift)))
                {
                    *last = Some(at).max(*last);
                }
            }
        }
        LastStarts(starts)
    }

    /// No match of one of the runs begins later than this. Absent if it has none.
    pub fn of(&self, run: &[&str]) -> Option<usize> {
        self.0[&hash(run)]
    }
}

fn hash(run: &[&str]) -> u64 {
    run.iter().fold(0, |hash, line| extend(hash, line.as_bytes()))
}

fn extend(hash: u64, line: &[u8]) -> u64 {
    hash.wrapping_mul(BASE).wrapping_add(xxh3_64(line))
}
