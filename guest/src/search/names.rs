//! A quick test of a name, which spares nearly every entry the match against a glob.

use crate::workspace::tail;

/// A clue for each glob. With none, any name may match.
#[derive(Default)]
pub struct Names(Vec<Clue>);

enum Clue {
    /// The bits of a name's [`tail`] under `mask`.
    EndsWith {
        bits: u64,
        mask: u64,
    },
    Holds(String),
}

impl Names {
    pub fn of<'a>(globs: impl Iterator<Item = &'a str>) -> Names {
        let clue = |glob: &str| {
            let before_wildcards = glob.trim_end_matches(['*', '?']);
            let plain = before_wildcards.rsplit(['/', '*', '?', ']', '}', '\\']).next().unwrap_or_default();
            match before_wildcards.len() == glob.len() {
                true => Clue::EndsWith { bits: tail(plain), mask: plain.bytes().fold(0, |mask, _| mask << 8 | 0xFF) },
                false => Clue::Holds(plain.into()),
            }
        };
        Names(globs.map(clue).collect())
    }

    /// A plain loop, since the guest is built for size and would otherwise make several calls for each name.
    #[inline(always)]
    pub fn may_hold(&self, name: &str, tail: u64) -> bool {
        for clue in &self.0 {
            match clue {
                Clue::EndsWith { bits, mask } if tail & mask == *bits => return true,
                Clue::Holds(text) if name.contains(text) => return true,
                _ => {}
            }
        }
        self.0.is_empty()
    }
}
