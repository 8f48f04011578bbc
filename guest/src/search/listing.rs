//! The one output budget of `grep`, `find` and `ls`.

use serde::{Deserialize, Serialize};

use crate::text::lines;
use crate::view::{MOST_LINES, NOTE_BYTES};
use crate::workspace::Skipped;

/// One result: a path, or a matching line with its context.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub text: String,
    /// A `--` parts it from the row before.
    pub after_gap: bool,
    /// How much of the text is context before the match.
    pub lead: usize,
}

impl From<String> for Row {
    fn from(text: String) -> Row {
        Row { text, after_gap: false, lead: 0 }
    }
}

/// How much more a step needs to find before the reply must be full, wherever the step falls in it.
#[derive(Clone, Copy)]
pub struct Room {
    /// Rows that may be passed over, and so take no bytes.
    free: u64,
    rows: u64,
    bytes: usize,
}

impl Room {
    pub fn is_spent(self) -> bool {
        self.rows == 0 || self.bytes == 0
    }

    pub fn take_row(&mut self) {
        if self.free > 0 { self.free -= 1 } else { self.rows = self.rows.saturating_sub(1) }
    }

    /// Call it before [`Room::take_row`] for that row.
    pub fn take_bytes(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(if self.free > 0 { 0 } else { bytes });
    }
}

/// The rows of one step.
pub struct Rows {
    pub rows: Vec<Row>,
    room: Room,
}

impl Rows {
    pub fn room(&self) -> Room {
        self.room
    }

    pub fn push(&mut self, row: Row) {
        if !self.room.is_spent() {
            self.room.take_bytes(row.text.len() + 1);
            self.room.take_row();
            self.rows.push(row);
        }
    }
}

pub struct Listing {
    skip: u64,
    limit: u64,
    budget: usize,
    text: String,
    lines: usize,
    seen: u64,
    skipped: Skipped,
    full: Option<Full>,
}

/// The result of `grep`, `find` or `ls`.
pub struct Listed {
    /// The rows, each with a line break.
    pub text: String,
    /// How many were shown or passed over.
    pub seen: u64,
    pub next_offset: u64,
    pub limit: u64,
    pub skipped: Skipped,
    pub full: Option<Full>,
}

pub enum Full {
    Limit,
    Budget,
}

impl Listing {
    /// Passes over `skip` rows, then takes up to `limit`.
    pub fn new(skip: u64, limit: u64, budget: usize) -> Listing {
        Listing {
            skip,
            limit,
            budget: budget - NOTE_BYTES,
            text: String::new(),
            lines: 0,
            seen: 0,
            skipped: Skipped::default(),
            full: None,
        }
    }

    /// Room for one more than fits, so that a limit is stated only if it hid something.
    pub fn rows(&self) -> Rows {
        Rows {
            rows: Vec::new(),
            room: Room { free: self.skip, rows: self.limit.min(MOST_LINES as u64) + 1, bytes: self.budget + 1 },
        }
    }

    /// False once it is full.
    pub fn add(&mut self, rows: impl IntoIterator<Item = Row>, skipped: Skipped) -> bool {
        self.skipped.add(skipped);
        self.full = rows.into_iter().find_map(|row| self.push(&row).err());
        self.full.is_none()
    }

    fn push(&mut self, row: &Row) -> Result<(), Full> {
        if self.seen >= self.skip {
            if self.seen - self.skip == self.limit {
                return Err(Full::Limit);
            }
            let gap = if row.after_gap && !self.text.is_empty() { "--\n" } else { "" };
            self.lines += lines::count(row.text.as_bytes()) + usize::from(!gap.is_empty());
            if self.text.len() + gap.len() + row.text.len() >= self.budget || self.lines > MOST_LINES {
                if self.text.is_empty() {
                    let from_match = &row.text[row.lead..];
                    let end = self.budget.min(lines::skip(from_match.as_bytes(), 0, MOST_LINES));
                    self.text.extend([from_match[..from_match.floor_char_boundary(end)].trim_end_matches('\n'), "\n"]);
                    self.seen += 1;
                }
                return Err(Full::Budget);
            }
            self.text.extend([gap, &row.text, "\n"]);
        }
        self.seen += 1;
        Ok(())
    }

    pub fn finish(self) -> Listed {
        let Listing { text, seen, limit, skipped, full, .. } = self;
        Listed { text, seen, next_offset: seen, limit, skipped, full }
    }
}
