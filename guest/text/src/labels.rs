//! What stands before each line of a page.

use std::io::{self, BufRead};

use super::anchors::Anchors;
use super::lines::Numbering;

pub struct Labels {
    numbering: Numbering,
    first: u64,
    last: u64,
    /// From the first line to one past the last, where lines are named by anchors.
    anchors: Vec<String>,
}

impl Labels {
    /// For the lines `first..=last`. `text` is opened only if labels depend on it.
    pub fn new<T: BufRead>(
        numbering: Numbering,
        first: u64,
        last: u64,
        text: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<Labels> {
        let mut labels = Labels { numbering, first, last, anchors: Vec::new() };
        if numbering == Numbering::Anchored {
            let mut text = text()?;
            let mut anchors = Anchors::new(&mut text);
            labels.anchors =
                (first..=last + 1).map(|line| Ok(format!("{}→", anchors.at(line)?))).collect::<io::Result<_>>()?;
        }
        Ok(labels)
    }

    pub fn write(&self, number: u64, out: &mut String) {
        match self.anchors.get((number - self.first) as usize) {
            Some(anchor) => out.push_str(anchor),
            None => self.numbering.label(number, self.first, self.last, out),
        }
    }

    /// The empty line after a final newline has an anchor, by which to append.
    pub fn write_end(&self, out: &mut String) {
        out.extend(self.anchors.last().into_iter().flat_map(|anchor| ["\n", anchor]));
    }
}
