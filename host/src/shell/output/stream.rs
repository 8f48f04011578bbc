//! One stream of a command's output, and how much of it replies have shown.
//!
//! Its text is a log of settled lines, and then a live part that the command may still draw over.

use super::clean::Cleaner;
use super::decode::Decoder;
use super::log::{Line, Log};
use super::screen::Screen;

pub struct Stream {
    decoder: Decoder,
    surface: Surface,
    pub(super) log: Log,
    /// How many settled lines have been shown, and the live ones that were shown after them.
    seen: (u64, Vec<String>),
}

enum Surface {
    Pipe(Cleaner),
    Terminal(Box<Screen>),
}

/// A stream's lines at one moment.
pub struct View<'a> {
    log: &'a Log,
    live: Log,
    /// The first line that is new, or has changed since it was shown.
    pub unseen: u64,
    /// How many bytes at the start of that line are as they were shown.
    pub unchanged: usize,
}

impl Stream {
    pub(super) fn new(width: usize, screen: Option<Screen>) -> Stream {
        let surface = screen.map_or(Surface::Pipe(Cleaner::default()), |screen| Surface::Terminal(screen.into()));
        Stream { decoder: Decoder::default(), surface, log: Log::new(width), seen: (0, Vec::new()) }
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        let text = self.decoder.decode(bytes);
        self.draw(&text);
    }

    pub(super) fn finish(&mut self) {
        let text = self.decoder.finish();
        self.draw(text);
    }

    fn draw(&mut self, text: &str) {
        match &mut self.surface {
            Surface::Pipe(cleaner) => cleaner.feed(text, &mut self.log),
            Surface::Terminal(screen) => screen.feed(text, &mut self.log),
        }
    }

    pub fn screen(&self) -> Option<&Screen> {
        if let Surface::Terminal(screen) = &self.surface { Some(screen) } else { None }
    }

    pub fn view(&self) -> View<'_> {
        let live = match &self.surface {
            Surface::Pipe(cleaner) => cleaner.live(),
            Surface::Terminal(screen) => screen.live(),
        };
        let mut view = View { log: &self.log, live: self.log.continued(&live), unseen: 0, unchanged: 0 };
        let (mut unseen, mut unchanged) = (self.seen.0, 0);
        for (line, shown) in view.lines(unseen).zip(&self.seen.1) {
            if line.number != unseen {
                break;
            } else if line.text.trim_end() != shown.trim_end() {
                unchanged = line.text.bytes().zip(shown.bytes()).take_while(|(now, then)| now == then).count();
                break;
            }
            unseen += 1;
        }
        (view.unseen, view.unchanged) = (unseen, unchanged);
        view
    }

    /// Notes that the lines before `end` have been shown as they are now.
    pub(super) fn mark_seen(&mut self, end: u64) {
        let view = self.view();
        let live = view.live.lines(0).filter(|line| line.number < end).map(|line| line.text.to_owned()).collect();
        self.seen = (end.min(self.log.end()), live);
    }
}

impl View<'_> {
    /// How many lines were printed, shed ones included.
    pub fn count(&self) -> u64 {
        self.live.end()
    }

    /// How many lines can no longer change.
    pub fn settled(&self) -> u64 {
        self.log.end()
    }

    pub fn lines(&self, from: u64) -> impl DoubleEndedIterator<Item = Line<'_>> {
        self.log.lines(from).chain(self.live.lines(from))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.log.texts().chain(self.live.texts())
    }
}
