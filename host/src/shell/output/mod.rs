//! The text that a command has printed, kept within a fixed size.
//!
//! Bytes become text (`decode`), then plain lines (`clean` for a pipe, `screen` for a terminal), which `log` stores
//! and numbers. `stream` joins those and knows what is new, and `excerpt` chooses what a reply has room for.

mod clean;
mod decode;
pub mod excerpt;
mod log;
mod screen;
mod stream;
#[cfg(test)]
mod tests;

use screen::Screen;
use stream::Stream;
pub use stream::View;

/// For both streams together. Beyond it, the longer one loses text from its middle.
const MAX_BYTES: usize = 10_000_000;

pub struct Output {
    /// Stdout and stderr. On a terminal, the first has both.
    streams: [Stream; 2],
    max_bytes: usize,
}

impl Output {
    /// A line over `width` bytes counts as several. A terminal has columns and rows.
    pub fn new(width: usize, terminal: Option<(u16, u16)>) -> Output {
        let screen = terminal.map(|(columns, rows)| Screen::new(columns, rows));
        Output { streams: [screen, None].map(|screen| Stream::new(width, screen)), max_bytes: MAX_BYTES }
    }

    pub fn append(&mut self, stream: usize, bytes: &[u8]) {
        self.streams[stream].feed(bytes);
        if let Some(excess @ 1..) = self.bytes().checked_sub(self.max_bytes) {
            let longer = usize::from(self.streams[1].log.bytes() > self.streams[0].log.bytes());
            self.streams[longer].log.shed(self.max_bytes / 5, excess.max(self.max_bytes / 10));
        }
    }

    /// Stops waiting for the rest of a character.
    pub fn finish(&mut self) {
        self.streams.iter_mut().for_each(Stream::finish);
    }

    pub fn bytes(&self) -> usize {
        self.streams.iter().map(|stream| stream.log.bytes()).sum()
    }

    pub fn views(&self) -> [View<'_>; 2] {
        self.streams.each_ref().map(Stream::view)
    }

    /// On a terminal, the cursor's row and column, from 0.
    pub fn cursor(&self) -> Option<(usize, usize)> {
        self.streams[0].screen().map(Screen::cursor)
    }
}
