//! What the tools that take a list of edits share: every edit is tried, so that a refusal can name all that fail.

use crate::refusal::Refusal;

const MOST_EDITS: usize = 10_000;
/// Later misses are named without their nearest lines, which take time to find.
const MOST_EXPLAINED: usize = 10;

pub struct Failures {
    failures: Vec<(usize, Refusal)>,
    total: usize,
}

impl Failures {
    /// For a list of `total` edits, which may be too short or too long.
    pub fn new(total: usize) -> Result<Failures, Refusal> {
        match total {
            0 => Err(Refusal::Rule("<edits> is empty; give at least one edit")),
            1..=MOST_EDITS => Ok(Failures { failures: Vec::new(), total }),
            _ => Err(Refusal::TooMuch { what: "edits", most: MOST_EDITS }),
        }
    }

    /// Whether the next miss is worth explaining.
    pub fn explains(&self) -> bool {
        self.failures.len() < MOST_EXPLAINED
    }

    /// Notes the outcome of the edit at `index`. The error is one that ends the whole call.
    pub fn note<T>(&mut self, index: usize, outcome: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
        match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(refusal) if refusal.ends_the_call() => return Err(refusal),
            Err(refusal) => self.failures.push((index + 1, refusal)),
        }
        Ok(None)
    }

    pub fn finish(mut self) -> Result<(), Refusal> {
        self.failures.sort_by_key(|(number, _)| *number);
        if self.failures.is_empty() {
            Ok(())
        } else {
            Err(Refusal::Edits { failures: self.failures, total: self.total })
        }
    }
}

/// `attempt` is told whether to explain a miss.
pub fn each<'a, E, T>(
    edits: &'a [E],
    mut attempt: impl FnMut(&'a E, bool) -> Result<T, Refusal>,
) -> Result<Vec<T>, Refusal> {
    let (mut failures, mut results) = (Failures::new(edits.len())?, Vec::new());
    for (index, edit) in edits.iter().enumerate() {
        results.extend(failures.note(index, attempt(edit, failures.explains()))?);
    }
    failures.finish().map(|()| results)
}
